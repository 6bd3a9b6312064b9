"""Search results: arrays first, Python objects only when asked for."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, overload

import numpy as np

from termspace._base.arrays import Array, Numbers, Scores
from termspace._base.checks import check_integer
from termspace._base.lazy import lazy
from termspace.indexing.settings import Settings
from termspace.scoring.scorer import Ranked
from termspace.search import frames
from termspace.search._found import Found
from termspace.search.request import Scope
from termspace.search.snippets import DEFAULT_WIDTH, Marks, Snippet, best_snippet
from termspace.segments.rows import read_texts
from termspace.segments.snapshot import Snapshot

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

    from termspace.columns.facets import Facet
    from termspace.columns.gathered import Gathered

_SHOWN = 10
_UNTIED = "these hits are not tied to an index; look their ids up in one"


class HitSource(Protocol):
    """What hits need of the `Searcher` that found them."""

    settings: Settings
    snapshot: Snapshot

    @property
    def metadata_kinds(self) -> dict[str, str]: ...

    def stored(self, number: int) -> Any: ...

    def gather(self, name: str, numbers: Numbers) -> "Gathered": ...

    def total(self, query: Any, scope: Scope) -> int: ...

    def marks(self, query: Any) -> Marks: ...


class _Pair(NamedTuple):
    id: int | str
    score: float


class Hit(_Pair):
    """A document's id and score. It unpacks and compares as that pair."""

    _origin: "tuple[IndexHits, int] | None" = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Hit, tuple(self)

    def _found_in(self) -> "tuple[IndexHits, int]":
        if self._origin is None:
            raise ValueError("this hit is not tied to an index; look its id up in one")
        return self._origin

    @property
    def text(self) -> Any:
        """The document as it was given, from an index built with `store=True`."""
        hits, number = self._found_in()
        return hits.searcher.stored(number)

    @property
    def metadata(self) -> dict[str, Any]:
        hits, number = self._found_in()
        return hits.searcher.snapshot.metadata(number)

    def snippet(self, width: int = DEFAULT_WIDTH, *, field: str | None = None) -> Snippet:
        """The `width` characters that best match the query, from any field or the one given."""
        hits, _ = self._found_in()
        settings, document = hits.searcher.settings, self.text
        names = list(settings.fields or ())
        if field is not None and field not in names:
            raise ValueError(f"no field {field!r}; the index has {names or 'none'}")
        if field is None and hits.scope and (weights := hits.scope[1].get("fields")):
            names = [name for name in names if weights.get(name, 1)]
        fields: dict[str | None, Any]
        fields = {name: document.get(name) for name in names if field in (None, name)}
        width = check_integer("width", width, 1)
        typed = hits.query if isinstance(hits.query, str) else getattr(hits.query, "text", "")
        fields = fields or {None: document}
        return best_snippet(fields, hits.marks, settings.analyzer, width, typed)


class Hits(Sequence[Hit]):
    """Hits from best to worst, backed by the arrays `ids` and `scores`."""

    def __init__(self, ids: Array, scores: Scores) -> None:
        vars(self).update(ids=ids, scores=scores)

    ids: Array
    scores: Scores
    offset = 0  # how many hits come before this page

    def __reduce__(self) -> tuple[Any, ...]:
        return Hits, (self.ids, self.scores), self._counts()

    def _counts(self) -> dict[str, Any]:
        """What is known already of all the matches. Slices and pickles keep it."""
        return {n: vars(self)[n] for n in ("total", "facets", "offset") if n in vars(self)}

    @lazy
    def total(self) -> int:
        """How many documents matched, on any page and in any group. Counted when first read."""
        return self._count()

    def _count(self) -> int:
        raise ValueError("only the hits of a search have a total; read it before pickling them")

    @lazy
    def facets(self) -> "dict[str, Facet]":
        """For each field named in `facets=`, how many matches have each value, most first."""
        return {}

    def column(self, name: str) -> Array:
        """A metadata field of every hit. A missing value is NaN, NaT or None."""
        return self.gathered(name).values()

    def gathered(self, name: str) -> "Gathered":
        raise ValueError(_UNTIED)

    def texts(self) -> list[Any]:
        """Every hit's document as it was given, from an index built with `store=True`."""
        raise ValueError(_UNTIED)

    @property
    def text_fields(self) -> Iterable[str]:
        """Those of the index, if it is known: a frame has them all, whatever the hits hold."""
        return ()

    def __len__(self) -> int:
        return len(self.scores)

    def __iter__(self) -> Iterator[Hit]:
        return map(Hit, self.ids.tolist(), self.scores.tolist())

    def _hit(self, at: int) -> Hit:
        return next(iter(self._slice(slice(at, at + 1))))

    def _slice(self, span: slice) -> "Hits":
        return Hits(self.ids[span], self.scores[span])

    @overload
    def __getitem__(self, at: int) -> Hit: ...
    @overload
    def __getitem__(self, at: slice) -> "Hits": ...
    def __getitem__(self, at: int | slice) -> "Hit | Hits":
        if isinstance(at, slice):
            some = self._slice(at)
            vars(some).update(self._counts())
            return some
        if not -len(self) <= at < len(self):
            raise IndexError(f"there is no hit {at} among {len(self)}")
        return self._hit(at % len(self))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Hits | list | tuple):
            return NotImplemented
        return list(self) == list(other)

    def to_pandas(self, columns: frames.Names = (), *, text: bool = False) -> "pd.DataFrame":
        """A row for each hit: `rank` (from 1), `id`, `score`, and any metadata and text."""
        return frames.to_pandas([self], None, columns, text, lone=True)

    def to_polars(self, columns: frames.Names = (), *, text: bool = False) -> "pl.DataFrame":
        """A row for each hit: `rank` (from 1), `id`, `score`, and any metadata and text."""
        return frames.to_polars([self], None, columns, text, lone=True)

    def __repr__(self) -> str:
        more = f", ... {len(self) - _SHOWN} more" if len(self) > _SHOWN else ""
        return f"Hits([{', '.join(map(repr, self[:_SHOWN]))}{more}])"


class IndexHits(Found, Hits):
    """Hits that know the snapshot they came from, whatever happens to the index afterwards."""

    searcher: HitSource
    scope: Scope | None

    def _count(self) -> int:
        return self.searcher.total(self.query, self.scope) if self.scope else super()._count()

    def gathered(self, name: str) -> "Gathered":
        return self.searcher.gather(name, self.numbers)

    def texts(self) -> list[Any]:
        return read_texts(self.searcher.snapshot, self.numbers)

    @property
    def text_fields(self) -> Iterable[str]:
        return self.searcher.settings.fields or ()

    @lazy
    def marks(self) -> Marks:
        return self.searcher.marks(self.query)

    def __iter__(self) -> Iterator[Hit]:
        return self.each_hit(Hit)

    def _hit(self, at: int) -> Hit:
        hit = Hit(self.ids.item(at), self.scores.item(at))
        hit._origin = self, self.numbers.item(at)
        return hit

    def _slice(self, span: slice) -> Hits:
        numbers = np.ascontiguousarray(self.numbers[span])
        return IndexHits(self.searcher, numbers, self.scores[span], self.query, self.scope)


class Batch(Sequence[Hits]):
    """The hits of each query of a batch, in the queries' order."""

    def __init__(
        self,
        searcher: HitSource,
        chunks: list[tuple[list[Any], Ranked]],
        scope: Scope | None = None,
    ) -> None:
        """Each chunk is some queries and their results; all but the last are of one size."""
        self._searcher, self._chunks, self._scope = searcher, chunks, scope
        self._size = sum(len(queries) for queries, _ in chunks)

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[Hits]:
        return chain.from_iterable(
            IndexHits.each_of(self._searcher, *chunk, self._scope) for chunk in self._chunks
        )

    @overload
    def __getitem__(self, at: int) -> Hits: ...
    @overload
    def __getitem__(self, at: slice) -> list[Hits]: ...
    def __getitem__(self, at: int | slice) -> Hits | list[Hits]:
        if isinstance(at, slice):
            return [self[each] for each in range(self._size)[at]]
        chunk, at = divmod(range(self._size)[at], len(self._chunks[0][0]))
        queries, (starts, documents, scores) = self._chunks[chunk]
        span = slice(starts[at], starts[at + 1])
        return IndexHits(self._searcher, documents[span], scores[span], queries[at], self._scope)

    def __eq__(self, other: object) -> bool:
        return list(self) == list(other) if isinstance(other, Batch | list) else NotImplemented

    def to_pandas(
        self, query_ids: frames.Labels = None, *, columns: frames.Names = (), text: bool = False
    ) -> "pd.DataFrame":
        """A row for each hit, whose `query` is a position, or its one of `query_ids`."""
        return frames.to_pandas(list(self), query_ids, columns, text)

    def to_polars(
        self, query_ids: frames.Labels = None, *, columns: frames.Names = (), text: bool = False
    ) -> "pl.DataFrame":
        """A row for each hit, whose `query` is a position, or its one of `query_ids`."""
        return frames.to_polars(list(self), query_ids, columns, text)

    def __repr__(self) -> str:
        return f"<Batch of {len(self)} queries' hits>"


class ListedBatch(Batch):
    """A batch whose hits were made one query at a time."""

    def __init__(self, each: Iterable[Hits]) -> None:
        self._each = list(each)
        self._size = len(self._each)

    def __iter__(self) -> Iterator[Hits]:
        return iter(self._each)

    def __getitem__(self, at: Any) -> Any:
        return self._each[at]
