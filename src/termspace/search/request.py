"""A search's options, checked once and tied to one state."""

import math
from collections.abc import Iterable, Iterator, Mapping
from operator import length_hint
from typing import Any, TypeAlias, TypedDict

from termspace._base.arrays import Bits
from termspace._base.batches import chunked, iterate, iterate_detached, map_in_order, thread_count
from termspace._base.checks import check_integer, check_number
from termspace._base.lazy import remember
from termspace.columns.filters import Filter
from termspace.indexing.state import State
from termspace.scoring._queries import Queries
from termspace.scoring.scorer import Ranked
from termspace.search.restriction import Restriction, only, pack
from termspace.segments.ids import Id, Ids
from termspace.weighting import Weighting

Query: TypeAlias = str | list[str] | tuple[str, ...] | Mapping[str, float] | Mapping[int, float]

KEPT_RESTRICTIONS = 32  # each costs a bit a document
CHUNK_QUERIES = range(16, 257)
CHUNK_HITS = 1 << 20


class Options(TypedDict, total=False):
    weighting: Weighting | str | None
    where: Mapping[str, Any] | None
    ids: Iterable[Id] | None
    require: str | Iterable[str] | None
    exclude: str | Iterable[str] | None
    min_score: float | None


class Request:
    def __init__(
        self,
        state: State,
        k: int,
        *,
        weighting: Weighting | str | None = None,
        where: Mapping[str, Any] | None = None,
        ids: Iterable[Id] | None = None,
        require: str | Iterable[str] | None = None,
        exclude: str | Iterable[str] | None = None,
        min_score: float | None = None,
        **unknown: object,
    ) -> None:
        if unknown:
            known = ", ".join(Options.__annotations__)
            raise TypeError(f"a search has no option {next(iter(unknown))!r}; it has {known}")
        self.state = state
        self.k = check_integer("k", k, 0)
        self.scorer = state.scorer(weighting)
        self.min_score = -math.inf
        if min_score is not None and min_score != -math.inf:
            self.min_score = check_number("min_score", min_score)
        self.allowed: Bits | None = None
        if where is not None or require is not None or exclude is not None:
            self.allowed = self._restrict(where, require, exclude)
        if ids is not None:
            snapshot = state.snapshot
            numbers = snapshot.locate(Ids.of(list(iterate("ids", ids)), snapshot.id_kind))
            given = pack(only(snapshot, numbers[numbers >= 0]))
            self.allowed = given if self.allowed is None else given & self.allowed

    def _restrict(self, where: Any, require: Any, exclude: Any) -> Bits:
        state = self.state
        restriction = Restriction(
            self._filter(where),
            self._term_groups("require", require),
            self._term_groups("exclude", exclude),
        )
        return remember(
            state.recent_restrictions,
            restriction,
            lambda: restriction.bits(state.snapshot),
            KEPT_RESTRICTIONS,
        )

    def _filter(self, where: Any) -> Filter | None:
        parts = self.state.snapshot.parts
        if where is None or not parts:  # with no documents, any field may be yet to come
            return None
        unset = [name for part in parts for name in part.segment.metadata.unset]
        return Filter(where, self.state.metadata_kinds, unset)

    def _term_groups(self, name: str, texts: Any) -> tuple[tuple[str, ...], ...]:
        """The terms of each word: under n-grams, or in Chinese, a word has several."""
        if texts is None:
            return ()
        groups = []
        for text in [texts] if isinstance(texts, str) else iterate(name, texts):
            if not isinstance(text, str):
                raise TypeError(f"{name} takes a str or a list of them, and {text!r} is not one")
            for word in self._words(text):
                if not (terms := self._terms(word)):
                    raise ValueError(f"cannot {name} {word!r}: this index's analyzer drops it")
                groups.append(tuple(dict.fromkeys(terms)))
        return tuple(groups)

    def _words(self, text: str) -> list[str]:
        """The text split at spaces, unless this index could not find it that way."""
        words, analyzer = text.split(), self.state.settings.analyzer
        if not words or words == [text] or analyzer.char_ngrams:
            return words
        if analyzer.ngrams != (1, 1):
            return words if analyzer.ngrams[0] == 1 else [text]
        # Only a token list or a user's tokenizer can have made one term of "new york".
        is_one_token = analyzer.tokenizer is not None and len(analyzer(text)) == 1
        return [text] if is_one_token or self._is_term(text) else words

    def _terms(self, word: str) -> list[str]:
        settings = self.state.settings
        analyzer = settings.analyzer
        terms = [word] if settings.given_weights else analyzer(word)
        # A term that the analyzer would not leave whole came in a token list. But stems and
        # character n-grams can look like words that they did not come from.
        keeps_words = not (analyzer.stemmer or analyzer.char_ngrams or analyzer.tokenizer)
        may_be_token = not terms or keeps_words or " " in word
        return [word] if terms != [word] and may_be_token and self._is_term(word) else terms

    def _is_term(self, word: str) -> bool:
        postings = self.state.snapshot.postings([word])
        return bool(self.state.collection.frequencies([word], postings)[0][0])

    def run(self, queries: Queries) -> Ranked:
        return self.scorer.search(self.scorer.weigh(queries), self.k, self.allowed, self.min_score)

    def run_chunks(self, queries: Any, threads: int | None) -> Iterator[tuple[list[Any], Ranked]]:
        """Equal chunks of the queries, each with its results, reading only a little ahead."""
        settings = self.state.settings
        threads = thread_count(settings.threads if threads is None else threads)
        rest = iterate_detached("queries", queries)
        size = min(CHUNK_QUERIES[-1], CHUNK_HITS // max(self.k, 1))
        if threads > 1:
            size = min(size, length_hint(queries, CHUNK_HITS) // (8 * threads))
        size = max(size, CHUNK_QUERIES[0])
        # Analysis stays on the caller's thread, since a user's tokenizer may need that.
        jobs = (
            (chunk, Queries(chunk, settings.analyze, number * size))
            for number, chunk in enumerate(chunked(rest, size))
        )
        return map_in_order(lambda job: (job[0], self.run(job[1])), jobs, threads)
