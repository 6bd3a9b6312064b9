"""A segment: an immutable run of documents with their postings."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from termspace._base._strings import Strings
from termspace._base.arrays import Array, Arrays
from termspace._base.lazy import lazy
from termspace.columns.table import MetadataTable
from termspace.postings._lists import Lists
from termspace.segments.ids import Ids
from termspace.segments.stored import StoredTexts
from termspace.storage.bundle import Bundle

STATISTICS = ("length", "distinct", "max_tf", "size")
_NARROW = (np.uint8, np.uint16, np.uint32)


def narrow(values: Array) -> Array:
    """Whole numbers in the narrowest type that holds them."""
    largest = values.max(initial=0)
    for dtype in _NARROW:
        if largest <= np.iinfo(dtype).max:
            return values.astype(dtype, copy=False)
    return values.astype(np.float64, copy=False)


@dataclass(frozen=True, eq=False)
class Segment:
    terms: Strings  # ascending, so a sum over a document's terms has one order in any segment
    lists: Lists
    statistics: Arrays  # by the names in STATISTICS
    ids: Ids
    metadata: MetadataTable
    texts: StoredTexts | None

    def __len__(self) -> int:
        return len(self.ids)

    def __reduce__(self) -> tuple[Any, ...]:
        return Segment.from_bundle, (self.bundle,)

    @lazy
    def derived(self) -> dict[Any, Any]:
        """What later stages have worked out from this segment alone; it outlives snapshots."""
        return {}

    @lazy
    def bulk(self) -> int:
        """What it costs to merge."""
        return len(self.lists) + len(self)

    @lazy
    def tokens(self) -> int:
        return int(self.statistics["length"].sum(dtype=np.int64))

    @lazy
    def bundle(self) -> Bundle:
        groups: dict[str, Arrays] = {
            "terms": {"data": self.terms.data, "offsets": self.terms.offsets},
            "lists": self.lists.arrays,
            "documents": self.statistics,
            "ids": self.ids.arrays(),
            "metadata": self.metadata.arrays(),
            "texts": {} if self.texts is None else self.texts.arrays(),
        }
        return Bundle(
            {
                f"{group}.{name}": array
                for group, arrays in groups.items()
                for name, array in arrays.items()
            }
        )

    @staticmethod
    def from_bundle(bundle: Bundle) -> "Segment":
        """Check a bundle's structure; a malformed one raises ValueError or KeyError."""

        def group(prefix: str) -> dict[str, Array]:
            return {
                name.removeprefix(prefix): array
                for name, array in bundle.arrays.items()
                if name.startswith(prefix)
            }

        statistics = {name: bundle.arrays[f"documents.{name}"] for name in STATISTICS}
        size = len(statistics["length"])
        terms = Strings(bundle.arrays["terms.data"], bundle.arrays["terms.offsets"])
        terms.check(ascending=True)
        lists = Lists(group("lists."))
        lists.check(len(terms), size)
        _check_statistics(statistics, size, int(lists.arrays["df"].sum(dtype=np.int64)))
        texts = group("texts.")
        segment = Segment(
            terms,
            lists,
            statistics,
            Ids.from_arrays(group("ids."), size),
            MetadataTable.from_arrays(group("metadata."), size),
            StoredTexts.from_arrays(texts, size) if texts else None,
        )
        vars(segment)["bundle"] = bundle
        return segment


def _check_statistics(statistics: Arrays, size: int, postings: int) -> None:
    """What can be checked without counting every document's postings again."""
    for name, values in statistics.items():
        if not 0 < len(values) == size or values.dtype not in (*_NARROW, np.float64):
            raise ValueError(f"the documents' {name} is malformed")
        if values.dtype == np.float64 and not 0 <= values.min() <= values.max() < 2**53:
            raise ValueError(f"the documents' {name} is out of range")
    length, distinct, max_tf = (statistics[name] for name in ("length", "distinct", "max_tf"))
    possible = (distinct <= length) & (max_tf <= length)
    possible &= (length == 0) | ((distinct >= 1) & (max_tf >= 1))
    if not possible.all() or distinct.sum(dtype=np.float64) != postings:
        raise ValueError("the documents' statistics do not match the postings")
