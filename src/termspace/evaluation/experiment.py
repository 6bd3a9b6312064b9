"""An index, queries and judgments, checked against each other."""

import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice, starmap
from typing import Any, TypeAlias

import numpy as np

from termspace._base.arrays import Ints, Numbers, Scores
from termspace._base.batches import iterate
from termspace._base.checks import check_integer
from termspace.index import Index
from termspace.query.kinds import Query, Structured
from termspace.search.searcher import Searcher
from termspace.segments.ids import spells_integer
from termspace.weighting import Weighting

Topics: TypeAlias = Mapping[Any, Query]
Judgments: TypeAlias = Mapping[Any, Mapping[Any, int]]
Weightings: TypeAlias = Weighting | str | Iterable[Weighting | str]

DEPTH = 1000
MAX_GRADE = 100_000  # trec_eval keeps a counter for every grade up to the largest
_SAMPLED_NAMESAKES = 25
_QUERY_NUMBER = re.compile(r"[A-Z]*0*([0-9]{1,18})(?:\.0)?")
_JUDGED_NUMBER = re.compile(r"(?:MB)?0*([0-9]{1,18})(?:\.0)?")


class JudgmentWarning(UserWarning):
    """Some judgments name a query or a document that is not there, or a query with no text."""


def as_models(index: Index | Searcher, weightings: Weightings | None) -> list[Weighting]:
    """Distinct models; by default, the index's own."""
    lone = weightings is None or isinstance(weightings, Weighting | str)
    given = [weightings] if lone else iterate("weightings", weightings)
    models = list(dict.fromkeys(map(index.searcher().model, given)))  # type: ignore[arg-type]
    if not models:
        raise ValueError("give at least one weighting")
    return models


class Experiment:
    """The judged queries, on one snapshot of the index. Ids are matched as strings."""

    def __init__(self, index: Index | Searcher, queries: Topics, judgments: Judgments) -> None:
        self.searcher = index.searcher()
        texts = _by_string("queries", queries)
        grades = {id: _grades(id, each) for id, each in _by_string("judgments", judgments).items()}
        grades = _under_query_ids(grades, texts)
        judged = [id for id in grades if grades[id]]
        self.grades = {id: grades[id] for id in texts if grades.get(id)}
        if not self.grades:
            raise ValueError(
                f"no query has judgments: the queries' ids are like {_some(texts)}, "
                f"and the judgments are for {_some(judged)}"
            )
        if missing := [id for id in judged if id not in texts]:
            subject = "query is" if len(missing) == 1 else "queries are"
            _warn(f"{len(missing)} judged {subject} left out, as not among the queries", missing)
        # Given weights have no analyzer, and a search says so.
        analyze = str if self.searcher.has_given_weights else self.searcher.analyzer
        given = [texts[id] for id in self.grades]
        if blank := [id for id in self.grades if texts[id] == ""]:
            _warn(f"{len(blank)} of {len(given)} judged queries have no text, and score 0", blank)
        self._terms = [analyze(query) if isinstance(query, str) else query for query in given]
        self.judged, self.relevant = self._locate()
        self.own_documents = self._find_own_documents()

    def _locate(self) -> tuple[list[Ints], list[Ints]]:
        """For each query, the numbers of its judged documents, and of its relevant ones."""
        ids = [id for grades in self.grades.values() for id in grades]
        numbers = _numbers(self.searcher, ids)
        relevant = np.array([g > 0 for grades in self.grades.values() for g in grades.values()])
        if not relevant.any():
            raise ValueError("the judgments call no document relevant: no grade is above 0")
        unknown = [ids[at] for at in np.flatnonzero(numbers < 0)]
        if not (relevant & (numbers >= 0)).any():
            raise ValueError(
                f"no relevant document is in the index: the judgments name {_some(unknown)}, "
                f"and its ids are like {_some(self.searcher.ids[:3].tolist())}"
            )
        if unknown:
            s = "s" * (len(unknown) == 1)
            _warn(
                f"{len(unknown)} of {len(ids)} judgments name{s} a document that is not in the "
                f"index, and count{s} as never retrieved",
                unknown,
            )
        ends = np.cumsum([len(grades) for grades in self.grades.values()])[:-1]
        judged, good = (np.split(each, ends) for each in (numbers, np.where(relevant, numbers, -1)))
        return [each[each >= 0] for each in judged], [each[each >= 0] for each in good]

    def _find_own_documents(self) -> dict[int, int]:
        """For the position of each query that is itself a document, that document's number.

        As in BEIR, it has the query's id and is no hit. But one judged relevant is an answer.
        """
        ids = list(self.grades)
        numbers = _numbers(self.searcher, ids).tolist()
        namesakes = {
            at: number
            for at, (id, number) in enumerate(zip(ids, numbers, strict=True))
            if number >= 0 and self.grades[id].get(id, 0) <= 0
        }
        # Many collections number both queries and documents from 1, so equal numbers prove nothing.
        if all(ids[at].isdecimal() for at in namesakes):
            sample = list(islice(namesakes.items(), _SAMPLED_NAMESAKES))
            if 2 * sum(starmap(self._is_alike, sample)) <= len(sample):
                return {}
        return namesakes

    def _is_alike(self, position: int, number: int) -> bool:
        """Whether a document holds all of a query of several terms, and is mostly that query."""
        terms = self._terms[position]
        if isinstance(terms, Structured):
            terms = self.searcher.query_vector(terms)
        [id] = self.searcher.numbering.ids([number]).tolist()
        if len(terms) < 2 or 2 * len(terms) < self.searcher.document_statistics(id).length:
            return False
        found = self.searcher.explain(terms, id)
        return sum(each.document.tf > 0 for each in found.terms) == len(set(terms))

    def search(
        self, weighting: Weighting, k: int, positions: Iterable[int]
    ) -> Iterator[tuple[int, Numbers, Scores]]:
        """For the queries at some positions: the position, the hits' numbers and their scores."""
        wanted = list(positions)
        depth = k + bool(self.own_documents)
        queries = [self._terms[at] for at in wanted]
        batches = self.searcher.search_stream(queries, depth, weighting=weighting, progress=False)
        every: Iterator[Any] = chain.from_iterable(batches)
        for position, hits in zip(wanted, every, strict=True):
            documents, scores = hits.numbers, hits.scores
            if position in self.own_documents:
                others = documents != self.own_documents[position]
                documents, scores = documents[others], scores[others]
            yield position, documents[:k], scores[:k]


def _under_query_ids(grades: dict[str, Any], queries: Mapping[str, Any]) -> dict[str, Any]:
    """Judgments for 51 are for the query "051", "51.0" or "MB051", if no other could be meant."""
    asked = _by_number(_QUERY_NUMBER, (id for id in queries if id not in grades))
    judged = _by_number(_JUDGED_NUMBER, (id for id in grades if id not in queries))
    renamed = {id: asked[number] for number, id in judged.items() if number in asked}
    return {renamed.get(id, id): each for id, each in grades.items()}


def _by_number(pattern: re.Pattern[str], ids: Iterable[str]) -> dict[str, str]:
    """The ids that are alone in having their number."""
    groups: dict[str, list[str]] = {}
    for found in filter(None, map(pattern.fullmatch, ids)):
        groups.setdefault(found[1], []).append(found[0])
    return {number: group[0] for number, group in groups.items() if len(group) == 1}


def _by_string(name: str, values: Any) -> dict[str, Any]:
    if not isinstance(values, Mapping):
        kind = type(values).__name__
        raise TypeError(f"{name} must be a mapping keyed by id, not {kind}; dict(...) takes pairs")
    keyed = {str(id): value for id, value in values.items()}
    if len(keyed) < len(values):
        raise ValueError(f"{name} hold the same id as a number and as a string")
    return keyed


def _grades(query: str, grades: Any) -> dict[str, int]:
    name = f"the grades of query {query!r}"
    keyed = _by_string(name, grades)
    checked = {id: check_integer(name, grade, -MAX_GRADE) for id, grade in keyed.items()}
    if max(checked.values(), default=0) > MAX_GRADE:
        raise ValueError(f"{name} must be at most {MAX_GRADE:,}")
    return checked


def _numbers(searcher: Searcher, ids: list[str]) -> Ints:
    """Each id's document, or -1. An id such as "7", read from a file, finds the integer 7."""
    if searcher.id_type is not int:
        return searcher.numbering.find(ids)
    numbers = np.full(len(ids), -1, np.int64)
    whole = [at for at, id in enumerate(ids) if spells_integer(id)]
    numbers[whole] = searcher.numbering.find(int(ids[at]) for at in whole)
    return numbers


def _some(ids: Iterable[Any]) -> str:
    return ", ".join(map(repr, list(dict.fromkeys(ids))[:3])) or "nothing"


def _warn(message: str, ids: list[str]) -> None:
    warnings.warn(f"{message} (such as {_some(ids)})", JudgmentWarning, stacklevel=4)
