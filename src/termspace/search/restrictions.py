"""Which documents a search may return, as one bit for each document number."""

from functools import reduce
from operator import iand, ior
from typing import TYPE_CHECKING, Any

import numpy as np

from termspace._base.arrays import Array, Bits, Bools
from termspace._base.batches import iterate
from termspace._base.lazy import LazyModule, remember
from termspace.analysis.tokens import Alternatives
from termspace.indexing.settings import Settings
from termspace.segments.ids import Ids
from termspace.weighting.collection import Collection

if TYPE_CHECKING:
    from termspace.columns import filters
else:
    filters = LazyModule("termspace.columns.filters")

KEPT_RESTRICTIONS = 32  # each costs a bit a document

Groups = tuple[Alternatives, ...]  # one for each word


class Restrictions:
    """Turns a search's filters into bits, and remembers the latest."""

    def __init__(self, collection: Collection, settings: Settings, kinds: dict[str, str]) -> None:
        self._collection, self._snapshot = collection, collection.snapshot
        self._settings, self._kinds = settings, kinds
        self._recent: dict[tuple[filters.Filter | None, Groups, Groups], Bits] = {}

    def allowed(self, where: Any, ids: Any, require: Any, exclude: Any) -> Bits | None:
        snapshot, allowed = self._snapshot, None
        if where is not None or require is not None or exclude is not None:
            words = self._groups("require", require), self._groups("exclude", exclude)
            key = self._filter(where), *words
            allowed = remember(self._recent, key, lambda: self._bits(*key), KEPT_RESTRICTIONS)
        if ids is None:
            return allowed
        numbers = snapshot.locate(Ids.of(list(iterate("ids", ids)), snapshot.id_kind))
        given = snapshot.packed(self._only(numbers[numbers >= 0]))
        return given if allowed is None else given & allowed

    def _bits(self, where: "filters.Filter | None", required: Groups, excluded: Groups) -> Bits:
        if where is None:
            allowed = np.ones(self._snapshot.span, np.bool_)
        else:
            masks = where.masks([part.segment.metadata for part in self._snapshot.parts])
            allowed = np.concatenate(masks) if len(masks) > 1 else masks[0]
        for group in required:
            allowed &= self._holding(group)
        for group in excluded:
            allowed &= ~self._holding(group)
        return self._snapshot.packed(allowed)

    def _only(self, numbers: Array) -> Bools:
        flags = np.zeros(self._snapshot.span, np.bool_)
        flags[numbers] = True
        return flags

    def _holding(self, word: Alternatives) -> Bools:
        return reduce(iand, (reduce(ior, map(self._holding_all, choices)) for choices in word))

    def _holding_all(self, terms: tuple[str, ...]) -> Bools:
        flags, *others = (self._only(self._snapshot.postings([term]).documents) for term in terms)
        for more in others:
            flags &= more
        return flags

    def _filter(self, where: Any) -> "filters.Filter | None":
        if where is None or not self._snapshot.parts:  # with no documents, any field may yet come
            return None
        return filters.Filter(where, self._kinds)

    def _groups(self, name: str, texts: Any) -> Groups:
        if texts is None:
            return ()
        groups = []
        for text in [texts] if isinstance(texts, str) else iterate(name, texts):
            if not isinstance(text, str):
                raise TypeError(f"{name} takes a str or a list of them, and {text!r} is not one")
            for word in self._words(text):
                if not (terms := self._terms(word)):
                    raise ValueError(f"cannot {name} {word!r}: this index's analyzer drops it")
                found = (((word,),),) if terms == [word] else self._settings.alternatives(word)
                groups.append(tuple(dict.fromkeys(found)))
        return tuple(groups)

    def _words(self, text: str) -> list[str]:
        """The text split at spaces, unless this index could not find it that way."""
        words, analyzer = text.split(), self._settings.analyzer
        if not words or words == [text] or analyzer.char_ngrams:
            return words
        if analyzer.ngrams != (1, 1):
            return words if analyzer.ngrams[0] == 1 else [text]
        # Only a token list or a user's tokenizer can have made one term of "new york".
        is_one_token = analyzer.user_tokenizer is not None and len(analyzer(text)) == 1
        return [text] if is_one_token or self._is_term(text) else words

    def _terms(self, word: str) -> list[str]:
        analyzer, terms = self._settings.analyzer, self._settings.terms_of(word)
        # A term that the analyzer would not leave whole came in a token list. But stems and
        # character n-grams can look like words that they did not come from.
        keeps_words = not (analyzer.stemmer or analyzer.char_ngrams or analyzer.tokenizer)
        may_be_token = not terms or keeps_words or " " in word
        return [word] if terms != [word] and may_be_token and self._is_term(word) else terms

    def _is_term(self, word: str) -> bool:
        return bool(self._collection.frequencies([word], self._snapshot.postings([word]))[0][0])
