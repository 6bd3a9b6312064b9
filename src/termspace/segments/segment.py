"""A segment: an immutable run of documents with their postings."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from termspace._base._strings import Strings
from termspace._base.arrays import Array, Arrays
from termspace._base.lazy import lazy
from termspace.columns.table import MetadataTable
from termspace.errors import CorruptIndexError
from termspace.postings._lists import Inverted, Lists, PlainLists
from termspace.postings._writer import MAX_DOCUMENTS
from termspace.segments.ids import Ids
from termspace.segments.measures import PACKED_FROM, read_statistic, statistic_arrays
from termspace.segments.stored import StoredTexts
from termspace.storage.array_checks import take
from termspace.storage.bundle import Bundle

STATISTICS = ("length", "distinct", "max_tf", "size")
_NARROW = ((np.uint8, 2**8), (np.uint16, 2**16), (np.uint32, 2**32))


def narrow(values: Array) -> Array:
    """Whole numbers in the narrowest type that holds them."""
    largest = int(np.maximum.reduce(values, initial=0))
    for dtype, limit in _NARROW:
        if largest < limit:
            return values.astype(dtype, copy=False)
    return values.astype(np.float64, copy=False)


@contextmanager
def blaming(path: object) -> Iterator[None]:
    """Wrap the reading of saved data, whose faults are damage to the file at `path`."""
    try:
        yield
    except (
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        OverflowError,
        RecursionError,
    ) as error:
        raise CorruptIndexError(f"{path or 'the index'} is damaged: {error!r}") from error


def _whole_number(value: object, low: int = 0, high: int = 2**64) -> int:
    if type(value) is not int or not low <= value <= high:
        raise ValueError(f"{value!r} is not a whole number from {low} to {high}")
    return value


class Segment:
    """A bundle, read as a segment. Each part of it is checked when it is first used.

    Its `sections` are segments too: the same documents under other terms, such as one field's.
    """

    # Once its metadata has been updated: the bundle of the new, and the segment as it was written.
    revision: Bundle | None = None
    original: "Segment | None" = None

    def __init__(self, bundle: Bundle) -> None:
        self.bundle, facts = bundle, bundle.facts
        # What later stages have worked out from this segment alone. It outlives snapshots.
        self.derived: dict[Any, Any] = {}
        self._statistics: dict[str, Array] = {}
        with blaming(bundle.path):
            self.size = _whole_number(facts["documents"], 1, MAX_DOCUMENTS)
            self.totals = {name: _whole_number(facts["totals"][name]) for name in STATISTICS}
            self.postings = _whole_number(self.totals["distinct"], 0, self.totals["length"])
            self.is_weighted = bool(facts["weighted"])
            self.metadata_kinds = {**facts["metadata"]}
            self.id_kind: type = str if "ids.data" in bundle.arrays else int
            self.has_texts = "texts.data" in bundle.arrays
            self.has_positions = "lists.positions.data" in bundle.arrays and not self.is_weighted
            self.stemmers = frozenset(map(str, facts.get("stemmers", ())))
            self.sections = {
                name: Segment(bundle.inner(name, each))
                for name, each in facts.get("sections", {}).items()
            }
            if any(len(each) != self.size or each.is_weighted for each in self.sections.values()):
                raise ValueError("a section is of other documents")

    def __len__(self) -> int:
        return self.size

    def __reduce__(self) -> tuple[Any, ...]:
        return Segment, (self.flattened().bundle,)

    @property
    def bulk(self) -> int:
        """What it costs to merge."""
        return self.postings + self.size

    @property
    def nbytes(self) -> int:
        return self.bundle.nbytes

    @lazy
    def lists(self) -> Inverted:
        with blaming(self.bundle.path):
            arrays = self.bundle.arrays.group("lists")
            terms = _whole_number(self.bundle.facts["terms"], 0, self.postings)
            return Lists(arrays, terms, self.postings, self.size, self.is_weighted)

    @property
    def terms(self) -> Strings:
        """Ascending, so that a sum over a document's terms has one order in any segment."""
        return self.lists.terms

    def statistic(self, name: str) -> Array:
        """Each document's figure, by a name in STATISTICS."""
        if name not in self._statistics:
            with blaming(self.bundle.path):
                arrays = self.bundle.arrays.group("documents")
                values = read_statistic(arrays, name, self.size, self.totals)
                self._statistics[name] = checked_statistic(values, self.size)
        return self._statistics[name]

    def unverified(self, name: str, *dtypes: str) -> Array:
        """An array with an item for each document, for a caller that verifies what it reads."""
        with blaming(self.bundle.path):
            values = take(self.bundle.arrays.raw, f"documents.{name}", *dtypes)
            if len(values) != self.size:
                raise ValueError(f"the documents' {name} are too few or too many")
        return values

    @lazy
    def ids(self) -> Ids:
        with blaming(self.bundle.path):
            return Ids.from_arrays(self.bundle.arrays.group("ids"), self.size)

    @lazy
    def id_column(self) -> tuple[range | Array | Strings, Any]:
        """The ids for `Joined`, which verifies only the strings that it is asked for."""
        if self.id_kind is int or "ids" in vars(self):
            return self.ids.column, None
        with blaming(self.bundle.path):
            arrays = self.bundle.arrays.group("ids")
            strings = Strings(take(arrays.raw, "data", "u1"), take(arrays.raw, "offsets", "i8"))
            if len(strings.offsets) != self.size + 1:
                raise ValueError("the ids do not match the documents")
        return strings, arrays.pieces

    @lazy
    def metadata(self) -> MetadataTable:
        bundle = self.revision or self.bundle
        with blaming(bundle.path):
            table = MetadataTable.from_arrays(bundle.arrays.group("metadata"), self.size)
            if table.kinds != self.metadata_kinds:
                raise ValueError("its metadata has other fields than it says")
        return table

    @lazy
    def texts(self) -> StoredTexts | None:
        with blaming(self.bundle.path):
            arrays = self.bundle.arrays.group("texts")
            return StoredTexts.from_arrays(arrays, self.size) if self.has_texts else None

    def with_ids(self, ids: Ids) -> "Segment":
        """The same documents under other integer ids."""
        return self.flattened()._with("ids", ids.arrays(), {"highest_id": ids.highest})

    def with_sections_renamed(self, names: Mapping[str, str]) -> "Segment":
        old = self.flattened().bundle
        keys = ((key.partition("."), array) for key, array in old.arrays.raw.items())
        arrays = {names.get(group, group) + dot + rest: array for (group, dot, rest), array in keys}
        sections = {names.get(name, name): each for name, each in old.facts["sections"].items()}
        return Segment(Bundle(arrays, None, old.facts | {"sections": sections}, old.arrays.pieces))

    def with_metadata(self, table: MetadataTable) -> "Segment":
        """The same documents and bundle, with other metadata in a bundle of its own."""
        arrays = _named("metadata", table.arrays())
        segment = self.revised(Bundle(arrays, None, {"metadata": table.kinds}))
        vars(segment)["metadata"] = table
        return segment

    def revised(self, revision: Bundle) -> "Segment":
        segment = Segment.__new__(Segment)
        vars(segment).update(vars(self), revision=revision, original=self.original or self)
        vars(segment).pop("metadata", None)
        with blaming(revision.path):
            segment.metadata_kinds = {**revision.facts["metadata"]}
        return segment

    def flattened(self) -> "Segment":
        """As one bundle, which holds nothing of the metadata that has been replaced."""
        if self.revision is None:
            return self
        return self._with("metadata", self.metadata.arrays(), {"metadata": self.metadata_kinds})

    def _with(self, group: str, new: Arrays, facts: dict[str, Any]) -> "Segment":
        old = self.bundle.arrays
        kept = {name: array for name, array in old.raw.items() if not name.startswith(f"{group}.")}
        arrays = kept | _named(group, new)
        return Segment(Bundle(arrays, None, self.bundle.facts | facts, old.pieces))


class Draft(Segment):
    """Documents that have been inverted, but not yet laid out for searching. A merge does that."""

    def __init__(
        self,
        lists: PlainLists,
        statistics: Arrays,
        ids: Ids,
        metadata: MetadataTable,
        texts: StoredTexts | None,
        sections: Mapping[str, Segment],
        stemmers: frozenset[str] = frozenset(),
    ) -> None:
        vars(self).update(lists=lists, ids=ids, metadata=metadata, texts=texts)
        self.derived, self._statistics = {}, dict(statistics)
        self.size, self.postings, self.is_weighted = len(ids), lists.postings, lists.weighted
        self.totals, self.id_kind = _totals(statistics), ids.kind
        self.has_positions, self.sections = lists.has_positions, dict(sections)
        self.stemmers = stemmers
        self._list_bytes = lists.nbytes + sum(each.nbytes for each in sections.values())

    @property
    def nbytes(self) -> int:
        others = self._statistics, self.ids.arrays(), self.metadata.arrays()
        arrays = [array for group in others for array in group.values()]
        arrays += self.texts.arrays().values() if self.texts else ()
        return self._list_bytes + sum(array.nbytes for array in arrays)


def assemble(
    lists: Arrays,
    statistics: Arrays,
    ids: Ids,
    metadata: MetadataTable,
    texts: StoredTexts | None,
    norms: Arrays,
    sections: Mapping[str, Segment],
    facts: Mapping[str, Any],
) -> Segment:
    """A new segment. `facts` are those about its lists."""
    totals = _totals(statistics)
    documents = {**norms, **statistic_arrays(statistics, totals, facts["basis"]["x"] == "length")}
    arrays = _named("lists", lists) | _named("documents", documents) | _named("ids", ids.arrays())
    arrays |= _named("metadata", metadata.arrays()) | _named(
        "texts", texts.arrays() if texts else {}
    )
    own = {"documents": len(ids), "totals": totals, "metadata": metadata.kinds}
    for name, section in sections.items():
        arrays |= _named(name, section.bundle.arrays)
    if sections:
        own["sections"] = {name: section.bundle.facts for name, section in sections.items()}
    segment = Segment(Bundle(arrays, None, {**facts, **own, "highest_id": ids.highest}))
    vars(segment).update(ids=ids, metadata=metadata, texts=texts)
    if len(ids) < PACKED_FROM:
        segment._statistics.update(statistics)
    return segment


def checked_statistic(values: Array, size: int) -> Array:
    if len(values) != size or (
        values.dtype.kind == "f" and not 0 <= values.min() <= values.max() < 2**53
    ):
        raise ValueError("the documents' statistics are malformed")
    return values


def _named(group: str, arrays: Arrays) -> dict[str, Array]:
    return {f"{group}.{name}": array for name, array in arrays.items()}


def _totals(statistics: Arrays) -> dict[str, int]:
    return {
        name: int(np.add.reduce(values, dtype=np.uint64)) for name, values in statistics.items()
    }
