"""A search's options, checked once, for any number of queries."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypedDict, TypeVar

from termspace._base.arrays import Bits, Numbers, Scores
from termspace._base.batches import map_in_order, shared_out
from termspace._base.lazy import LazyModule
from termspace.indexing.settings import Settings
from termspace.query.kinds import Structured
from termspace.scoring._queries import Queries
from termspace.scoring.scorer import Ranked, Scorer
from termspace.segments.ids import Id
from termspace.weighting import Weighting

if TYPE_CHECKING:
    from termspace.query._tree import Tree
    from termspace.scoring import structured
else:
    structured = LazyModule("termspace.scoring.structured")

T = TypeVar("T")
Prepared: TypeAlias = Queries | list["Tree"]
Scope: TypeAlias = tuple[Bits | None, Mapping[str, Any]]  # what a search allowed, and its options

CHUNK_QUERIES = 256
CHUNK_HITS = 1 << 20


class Filters(TypedDict, total=False):
    where: Mapping[str, Any] | None
    ids: Iterable[Id] | None
    require: str | Iterable[str] | None
    exclude: str | Iterable[str] | None


class Options(Filters, total=False):
    weighting: Weighting | str | None
    min_score: float | None
    fields: Mapping[str, float] | None
    boost: str | None
    proximity: bool


class PageOptions(Options, total=False):
    offset: int
    facets: str | Iterable[str] | None
    sort: str | Iterable[str] | None
    group_by: str | None
    per_group: int


PAGE_OPTIONS = frozenset(PageOptions.__annotations__.keys() - Options.__annotations__.keys())


def chunk_size(k: int, most: int = CHUNK_QUERIES, hits: int = CHUNK_HITS) -> int:
    """How many queries' hits to hold at a time."""
    return max(min(most, hits // max(k, 1)), 1)


class Request(NamedTuple):
    settings: Settings
    scorer: Scorer
    k: int
    allowed: Bits | None
    min_score: float
    read: Callable[[Any, bool], "Tree"]  # a structured query, and whether with proximity
    proximity: bool

    def limited(self, k: int, allowed: Bits | None) -> "Request":
        """`_replace` takes several times as long."""
        return Request(
            self.settings, self.scorer, k, allowed, self.min_score, self.read, self.proximity
        )

    def scope(self, options: Mapping[str, Any]) -> Scope:
        """The caller may change its `fields` before a total or a snippet is read."""
        if (fields := options.get("fields")) is not None:
            options = {**options, "fields": dict(fields)}
        return self.allowed, options

    def prepare(self, queries: list[Any], first: int | None = None) -> Prepared:
        """For one call of `run` or `score`. Errors count the queries from `first`."""
        if self.proximity or any(issubclass(kind, Structured) for kind in set(map(type, queries))):
            return [self.read(query, self.proximity) for query in queries]
        return self.prepare_plain(queries, first)

    def prepare_plain(self, queries: list[Any], first: int | None = None) -> Queries:
        return Queries(queries, self.settings.analyze, first)

    def score(self, query: Prepared, numbers: Numbers) -> Scores:
        if isinstance(query, list):
            return structured.WeighedTree(self.scorer, query[0]).score(numbers)
        return self.scorer.score(self.scorer.weigh(query), numbers)

    def run(self, queries: Prepared) -> Ranked:
        scorer = self.scorer
        if not isinstance(queries, list):
            return scorer.search(scorer.weigh(queries), self.k, self.allowed, self.min_score)
        found = [
            structured.WeighedTree(scorer, tree).search(self.k, self.allowed, self.min_score)
            for tree in queries
        ]
        return Ranked.joined(found)

    def ranked(
        self, queries: Any, threads: int | None, first: int = 0
    ) -> Iterator[tuple[list[Any], Ranked]]:
        """`run`, in chunks."""
        return self.in_chunks(self.run, queries, threads, prepare=self.prepare, first=first)

    def in_chunks(
        self,
        work: Callable[[Any], T],
        queries: Any,
        threads: int | None,
        *,
        most: int = CHUNK_QUERIES,
        hits: int = CHUNK_HITS,
        name: str = "queries",
        first: int = 0,
        prepare: Callable[[list[Any], int], Any] | None = None,
    ) -> Iterator[tuple[list[Any], T]]:
        """Equal chunks of the queries, each with its `work` done, reading only a little ahead.

        A chunk finds at most about `hits` documents. Errors count the queries from `first`.
        """
        threads = self.settings.threads_for(threads)
        chunks = shared_out(name, queries, chunk_size(self.k, most, hits), threads)
        # Analysis stays on the caller's thread, since a user's tokenizer may need that.
        ready = prepare or self.prepare_plain
        jobs = ((chunk, ready(chunk, first + at)) for at, chunk in chunks)
        return map_in_order(lambda job: (job[0], work(job[1])), jobs, threads)
