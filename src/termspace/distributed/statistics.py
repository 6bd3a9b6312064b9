"""The statistics of all shards, and a collection that weighs some shards' postings by them."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from termspace import storage
from termspace._base._sorting import sort_strings
from termspace._base._strings import Strings
from termspace._base.arrays import Floats, Ints
from termspace._base.lazy import lazy
from termspace.distributed.catalog import Catalog
from termspace.distributed.leases import Lease
from termspace.segments.snapshot import Part, Postings, Snapshot
from termspace.storage.bundle import Bundle
from termspace.weighting._sums import frequencies
from termspace.weighting.collection import Collection
from termspace.weighting.runs import Norm
from termspace.weighting.terms import Statistic


class TermCounts(NamedTuple):
    """Whole numbers, so float64 sums them exactly in any order."""

    terms: Strings  # ascending
    df: Floats
    cf: Floats

    @staticmethod
    def of(snapshot: Snapshot) -> "TermCounts":
        """Counted a segment at a time, so that a shard may be larger than memory."""
        counts: list[TermCounts] = []
        for part in snapshot.parts:
            counts.append(TermCounts._of_part(part))
            part.segment.bundle.release_pages()
            # Adding up only when the newcomers outweigh the total keeps the work linear.
            if sum(len(each.df) for each in counts[1:]) > len(counts[0].df):
                counts = [TermCounts.sum(*counts)]
        return TermCounts.sum(*counts)

    @staticmethod
    def _of_part(part: Part) -> "TermCounts":
        vocabulary = Snapshot([part]).vocabulary
        cf = [frequencies(block.starts, block.values)[1] for _, block in vocabulary.blocks()]
        df = vocabulary.df.astype(np.float64)
        return TermCounts(vocabulary.terms, df, np.concatenate([np.empty(0), *cf]))

    @staticmethod
    def sum(*parts: "TermCounts") -> "TermCounts":
        together = Strings.concatenate([part.terms for part in parts])
        order, repeats = sort_strings(together)
        firsts = np.flatnonzero(~repeats)
        df = np.add.reduceat(np.concatenate([part.df for part in parts])[order], firsts)
        cf = np.add.reduceat(np.concatenate([part.cf for part in parts])[order], firsts)
        return TermCounts(together.take(order[firsts].astype(np.int64)), df, cf)

    def write(self, path: Path) -> str:
        terms: dict[str, Any] = {"data": self.terms.data, "offsets": self.terms.offsets}
        return storage.write_bundle(path, Bundle({**terms, "df": self.df, "cf": self.cf}))

    @staticmethod
    def read(catalog: Catalog) -> "TermCounts":
        assert catalog.vocabulary
        path, checksum = catalog.vocabulary
        lease = Lease(catalog.folder / path)
        bundle = storage.read_bundle(catalog.folder / path, checksum)
        lease.keep_while_mapped([bundle])
        arrays = bundle.arrays
        terms = Strings(arrays["data"], arrays["offsets"])
        terms.check(ascending=True)
        return TermCounts(terms, arrays["df"], arrays["cf"])

    def look_up(self, terms: Strings) -> tuple[Floats, Floats]:
        """The df and cf of each term: 0 for one that no shard has."""
        at = self.terms.find(terms)
        known, counts = at >= 0, np.zeros((2, len(terms)))
        counts[:, known] = self.df[at[known]], self.cf[at[known]]
        return counts[0], counts[1]


class SharedCollection(Collection):
    """The postings and norms of some shards, with the statistics of all.

    A query's terms get their df from here even where these shards lack them, so every shard adds
    them up in one order and counts them in the query's norm.
    """

    def __init__(
        self, snapshot: Snapshot, catalog: Catalog, others: Callable[[], Iterable[Snapshot]]
    ) -> None:
        """`others` opens the other shards, one at a time."""
        super().__init__(snapshot)
        self._catalog, self._others, self._counts = catalog, others, TermCounts.read(catalog)
        self.documents, self.tokens = catalog.documents, int(self.total("length"))
        self.shared_df = self._counts.terms, self._counts.df

    def other_shards(self) -> Iterable[Snapshot]:
        return self._others()

    def other_collections(self) -> Iterable[Collection]:
        return (SharedCollection(snapshot, self._catalog, list) for snapshot in self._others())

    def frequencies(self, terms: list[str], postings: Postings) -> tuple[Floats, Floats]:
        return self._counts.look_up(Strings.encode(terms))

    @lazy
    def vocabulary_df(self) -> Ints:
        return self._counts.look_up(self.snapshot.vocabulary.terms)[0].astype(np.int64)

    def total(self, statistic: Statistic) -> Fraction:
        return Fraction(sum(shard.totals[statistic] for shard in self._catalog.shards))

    def total_norm(self, norm: Norm) -> Fraction:
        total = super().total_norm(norm)
        for other in self.other_collections():
            vars(other)["mean_of"] = self.mean_of  # should the formula itself ask for a mean
            total += other.total_norm(norm)
        return total
