"""Weighted synonyms, added to a query when it is asked."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from statistics import fmean
from typing import Any, TypeAlias

from termspace._base.batches import iterate
from termspace._base.checks import MAX_WEIGHT, check_number
from termspace._base.lazy import remember
from termspace.analysis.tokens import Alternatives
from termspace.expansion.feedback import Vector
from termspace.indexing.settings import Settings
from termspace.query.kinds import Structured
from termspace.search.searcher import Searcher
from termspace.weighting import Weighting

Table: TypeAlias = Mapping[str, str | Iterable[str] | Mapping[str, float]]
Rule: TypeAlias = tuple[list[str], list[str], float]  # a key's terms, a synonym's, and its weight
Entry: TypeAlias = tuple[Alternatives, list[str], float]  # the same, before a query picks the key's

_KEPT_ANALYZERS = 4


class Synonyms:
    """A table such as `{"car": {"automobile": 0.8}, "tv": ["television"]}`, analysed only once."""

    def __init__(self, table: Table) -> None:
        if not isinstance(table, Mapping):
            raise TypeError(f"synonyms must be a mapping, not {type(table).__name__}")
        self._entries = [
            _checked(key, *each) for key in table for each in _weighted(key, table[key])
        ]
        self._rules: dict[object, dict[str, list[Entry]]] = {}

    def matching(self, terms: Mapping[str, float], settings: Settings) -> list[Rule]:
        """The rules whose keys have all their words among these terms."""
        key = settings.holds, settings.analyzer.cache_key
        rules = remember(self._rules, key, lambda: self._analysed(settings), _KEPT_ANALYZERS)
        found = (entry for term in terms for entry in rules.get(term, ()))
        return [(held, new, weight) for key, new, weight in found if (held := _held(key, terms))]

    def _analysed(self, settings: Settings) -> dict[str, list[Entry]]:
        by_first_term = defaultdict(list)
        for key, synonym, weight in self._entries:
            if words := settings.alternatives(key):
                for first in {choice[0] for choice in words[0]}:
                    by_first_term[first].append((words, settings.terms_of(synonym), weight))
        return by_first_term


def _held(key: Alternatives, terms: Mapping[str, float]) -> list[str]:
    """The key's terms that are among these, or none if one of its words is missing."""
    held = [
        [term for choice in word if all(each in terms for each in choice) for term in choice]
        for word in key
    ]
    return [term for word in held for term in word] if all(held) else []


def _weighted(key: str, synonyms: Any) -> Iterable[tuple[Any, Any]]:
    if isinstance(synonyms, Mapping):
        return synonyms.items()
    many = [synonyms] if isinstance(synonyms, str) else synonyms
    return [(synonym, 1.0) for synonym in iterate(f"the synonyms of {key!r}", many)]


def _checked(key: object, synonym: object, weight: object) -> tuple[str, str, float]:
    if not isinstance(key, str) or not isinstance(synonym, str):
        raise TypeError(f"words and their synonyms are str, unlike {key!r}: {synonym!r}")
    name = f"the weight of {synonym!r} as a synonym of {key!r}"
    return key, synonym, check_number(name, weight, 0, MAX_WEIGHT, above=True)


def with_synonyms(
    searcher: Searcher, query: Any, table: Table | Synonyms, weighting: Weighting | str | None
) -> Vector:
    """The query's vector, plus the synonyms that the index holds."""

    def weigh(terms: Any) -> Vector:
        return searcher.query_vector(terms, weighting=weighting)

    if isinstance(query, Structured):
        raise TypeError(
            "synonyms give a plain vector, which would lose this query's conditions; "
            "pass its words, and put the result in a Bool"
        )
    synonyms = table if isinstance(table, Synonyms) else Synonyms(table)
    settings = searcher.settings
    query = settings.analyze(query) if isinstance(query, str) else query
    own = weigh(query)
    if isinstance(query, Mapping):
        given = {str(term): weight for term, weight in query.items()}
        offers = [
            dict.fromkeys(terms, weight * fmean(given[term] for term in key))
            for key, terms, weight in synonyms.matching(given, settings)
        ]
    else:
        counts = Counter(query)
        offers = [_offer(rule, counts, own, weigh) for rule in synonyms.matching(counts, settings)]
    added: Vector = {}
    for offer in offers:
        for term, weight in offer.items():
            added[term] = max(weight, added.get(term, weight))
    return own | {term: weight for term, weight in weigh(added).items() if term not in own}


def _offer(rule: Rule, counts: Counter[str], own: Vector, weigh: Callable[[Any], Vector]) -> Vector:
    """A synonym weighs what it would if typed too, but no more than its key, however rare it is."""
    key, terms, weight = rule
    new = [term for term in terms if term not in counts]
    joint = weigh([*counts.elements(), *new * min(counts[term] for term in key)])
    shrunk = sum(joint[term] for term in own)  # by the norm of a longer query
    scale = sum(own.values()) / shrunk if shrunk else 1.0
    offer = {term: scale * joint[term] for term in new if term in joint}
    ceiling, total = sum(own.get(term, 0.0) for term in dict.fromkeys(key)), sum(offer.values())
    if 0 < ceiling < total:
        weight *= ceiling / total
    return {term: weight * value for term, value in offer.items()}
