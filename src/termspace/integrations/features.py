"""Counting the features that a vectorizer's parameters ask for, by the fastest exact way."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import count, repeat
from typing import Any, TypeAlias

import numpy as np

from termspace._base._sorting import sort_strings
from termspace._base._strings import Strings
from termspace._base.arrays import Array, Ints
from termspace._base.batches import iterate, iterate_detached
from termspace._base.extras import needs_extra
from termspace._base.missing import refusing_missing
from termspace.analysis._reader import TermReader
from termspace.indexing.chunks import read_chunks
from termspace.integrations._features import FeatureReader, positions_in
from termspace.integrations.counts import Counts, widths_of
from termspace.segments.forward import starts_of

with needs_extra("sklearn"):
    from sklearn.feature_extraction.text import TfidfVectorizer

# Terms by number, some of which may be in no text. A user's function may give any hashables.
Terms: TypeAlias = Strings | list[Any]

RUN_FEATURES = 1 << 20
_DICT_COST = 8  # of finding a term in a dict, in terms put into a compiled table
_SHORTEST_WORDS = {
    r"(?u)\b\w\w+\b": 2,
    r"\b\w\w+\b": 2,
    r"(?u)\b\w+\b": 1,
    r"\b\w+\b": 1,
    r"\w+": 1,
}
# A subclass that replaces one of these methods has changed what the parameters mean.
_HOOKS = ("build_analyzer", "build_preprocessor", "build_tokenizer", "decode", "_word_ngrams")


def count_features(
    vectorizer: Any, reader: TermReader | None, documents: Any
) -> tuple[Terms, list[Counts]]:
    """The terms and the documents' counts: by the `reader`, or else as scikit-learn would."""
    if any(_replaces(vectorizer, hook) for hook in _HOOKS):
        return _by_function(vectorizer.build_analyzer(), documents)
    if reader is not None:
        return _by_analyzer(reader, _decoded(vectorizer, documents))
    analyze = vectorizer.build_analyzer()  # which also checks the pattern and the stop words
    if callable(vectorizer.analyzer) or vectorizer.tokenizer or vectorizer.ngram_range[0] < 1:
        return _by_function(analyze, documents)
    return _by_parameters(vectorizer, _decoded(vectorizer, documents))


def stems_met(reader: TermReader) -> dict[str, str]:
    """Each folded word that the reader has stemmed, with its term."""
    words, terms = (Strings(*reader.vocabulary(numbers)).tolist() for numbers in reader.refined())
    return dict(zip(words, terms, strict=True))


def terms_at(terms: Terms, numbers: Ints) -> Terms:
    if isinstance(terms, Strings):
        return terms.take(numbers)
    return [terms[number] for number in numbers.tolist()]


def as_list(terms: Terms) -> list[Any]:
    return terms if isinstance(terms, list) else terms.tolist()


def columns_of(terms: Terms, vocabulary: dict[Any, int], features: Terms) -> Array:
    """Each term's column, or -1. `features`, if they are `Strings`, are those of the columns."""
    many = len(terms) * _DICT_COST > len(vocabulary)
    if many and isinstance(terms, Strings) and isinstance(features, Strings):
        return positions_in(features, terms)
    return np.fromiter(map(vocabulary.get, as_list(terms), repeat(-1)), np.int32, len(terms))


def in_order_of_terms(terms: Terms, numbers: Ints) -> Ints:
    if isinstance(terms, Strings):
        return numbers[sort_strings(terms.take(numbers))[0]]
    return np.array(sorted(numbers.tolist(), key=terms.__getitem__), np.int64)


def _replaces(vectorizer: Any, hook: str) -> bool:
    method = getattr(getattr(vectorizer, hook, None), "__func__", None)
    return method is not getattr(TfidfVectorizer, hook, None)


def _decoded(vectorizer: Any, documents: Any) -> Iterator[Any]:
    given, decode = iterate_detached("documents", documents), vectorizer.decode
    if vectorizer.input != "content":
        return map(decode, given)
    return (decode(each) if isinstance(each, bytes) else each for each in given)


def _by_analyzer(reader: TermReader, texts: Iterable[Any]) -> tuple[Terms, list[Counts]]:
    runs = []
    for chunk in read_chunks(texts, None, None):
        tokens, ends, sizes = reader.read(chunk.documents, chunk.first)
        runs.append(Counts.of(tokens, ends, sizes, len(reader)))
    return Strings(*reader.vocabulary()), runs


def _by_parameters(vectorizer: Any, texts: Iterator[Any]) -> tuple[Terms, list[Counts]]:
    preprocess = vectorizer.build_preprocessor()
    if vectorizer.preprocessor is not None:  # it may take documents that are not texts
        texts, preprocess = map(preprocess, texts), None
    elif not vectorizer.strip_accents:
        preprocess = str.lower if vectorizer.lowercase else None
    of_words = vectorizer.analyzer == "word"
    shortest = _SHORTEST_WORDS.get(vectorizer.token_pattern, 0)
    tokenize = vectorizer.build_tokenizer() if of_words and not shortest else None
    stop_words = (of_words and vectorizer.get_stop_words()) or ()
    reader = FeatureReader(
        vectorizer.analyzer,
        vectorizer.ngram_range,
        preprocess,
        tokenize,
        shortest,
        [word for word in stop_words if isinstance(word, str)],
    )
    texts = refusing_missing("document", texts)
    runs: list[Counts] = []
    while True:
        tokens, ends, sizes = reader.read(texts, RUN_FEATURES)
        if not len(ends):
            return reader.terms(), runs
        runs.append(Counts.of(tokens, ends, sizes, len(reader)))


def _by_function(analyze: Callable[[Any], Any], documents: Any) -> tuple[Terms, list[Counts]]:
    numbers: dict[Any, int] = defaultdict(count().__next__)
    rest, runs = iterate("raw_documents", documents), []
    while True:
        tokens: list[int] = []
        ends = []
        for document in rest:
            tokens.extend(map(numbers.__getitem__, analyze(document)))
            ends.append(len(tokens))
            if len(tokens) >= RUN_FEATURES:
                break
        if not ends:
            break
        found, sizes = np.fromiter(tokens, np.uint32, len(tokens)), np.zeros(len(ends), np.int64)
        runs.append(Counts.of(found, np.array(ends), sizes, len(numbers)))
    terms = list(numbers)
    widths = widths_of(terms)
    return terms, [run._replace(sizes=_joined_sizes(run, widths)) for run in runs]


def _joined_sizes(run: Counts, widths: Ints) -> Ints:
    """The bytes of each document's terms, joined by spaces."""
    ends = starts_of((widths[run.terms] + 1) * run.tf.astype(np.int64))[run.starts]
    sizes: Ints = np.maximum(np.diff(ends) - 1, 0)
    return sizes
