"""A search's options, checked once, for any number of queries."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias, TypedDict, TypeVar

from termspace._base.arrays import Bits, Numbers, Scores
from termspace._base.batches import map_in_order, shared_out
from termspace.indexing.settings import Settings
from termspace.scoring._queries import Queries
from termspace.scoring.scorer import Ranked, Scorer
from termspace.segments.ids import Id
from termspace.weighting import Weighting

T = TypeVar("T")
Query: TypeAlias = str | list[str] | tuple[str, ...] | Mapping[str, float] | Mapping[int, float]

CHUNK_QUERIES = 256
CHUNK_HITS = 1 << 20


class Options(TypedDict, total=False):
    weighting: Weighting | str | None
    where: Mapping[str, Any] | None
    ids: Iterable[Id] | None
    require: str | Iterable[str] | None
    exclude: str | Iterable[str] | None
    min_score: float | None
    boost: str | None


def chunk_size(k: int) -> int:
    """How many queries' hits to hold at a time."""
    return max(min(CHUNK_QUERIES, CHUNK_HITS // max(k, 1)), 1)


class Request(NamedTuple):
    settings: Settings
    scorer: Scorer
    k: int
    allowed: Bits | None
    min_score: float

    def prepare(self, queries: list[Any]) -> Queries:
        """For one call of `run` or `score`."""
        return Queries(queries, self.settings.analyze)

    def score(self, query: Queries, numbers: Numbers) -> Scores:
        return self.scorer.score(self.scorer.weigh(query), numbers)

    def run(self, queries: Queries) -> Ranked:
        return self.scorer.search(self.scorer.weigh(queries), self.k, self.allowed, self.min_score)

    def in_chunks(
        self,
        work: Callable[[Queries], T],
        queries: Any,
        threads: int | None,
        *,
        hits: int = CHUNK_HITS,
        name: str = "queries",
        first: int = 0,
    ) -> Iterator[tuple[list[Any], T]]:
        """Equal chunks of the queries, each with its `work` done, reading only a little ahead.

        A chunk finds at most about `hits` documents. Errors count the queries from `first`.
        """
        threads = self.settings.threads_for(threads)
        chunks = shared_out(name, queries, min(CHUNK_QUERIES, hits // max(self.k, 1)), threads)
        # Analysis stays on the caller's thread, since a user's tokenizer may need that.
        jobs = ((chunk, Queries(chunk, self.settings.analyze, first + at)) for at, chunk in chunks)
        return map_in_order(lambda job: (job[0], work(job[1])), jobs, threads)
