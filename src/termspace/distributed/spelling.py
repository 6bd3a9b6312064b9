"""The words of all the shards, for completing and mending."""

import sys
from collections import Counter
from collections.abc import Mapping
from itertools import chain
from typing import Any

from termspace.distributed.pages import Ask
from termspace.query.spelling import Near


class ShardedLexicon:
    def __init__(self, ask: Ask, filters: Mapping[str, Any]) -> None:
        self._ask, self._filters = ask, filters

    def find(self, word: str, edits: int, k: int) -> list[Near]:
        """Each group sends all its words: one that is nowhere among the best may be so in all."""
        df = Counter[tuple[int, str]]()
        filters = self._filters
        each = self._ask(lambda group: group.lexicon(**filters).find(word, edits, sys.maxsize))
        for name, distance, holders in chain.from_iterable(each):
            df[distance, name] += holders
        ranked = sorted((distance, -holders, name) for (distance, name), holders in df.items())
        return [(name, distance, -negated) for distance, negated, name in ranked[:k]]

    def holds_any(self, terms: tuple[str, ...]) -> bool:
        filters = self._filters
        return any(self._ask(lambda group: group.lexicon(**filters).holds_any(terms)))
