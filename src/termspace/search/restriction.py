"""Which documents a search may return, as one bit for each document number."""

from typing import NamedTuple

import numpy as np

from termspace._base.arrays import Bits, Bools, Ints
from termspace.columns.filters import Filter
from termspace.segments.snapshot import Snapshot


class Restriction(NamedTuple):
    where: Filter | None = None
    required: tuple[tuple[str, ...], ...] = ()  # a document holds every term of every group
    excluded: tuple[tuple[str, ...], ...] = ()  # and for no group, every term

    def bits(self, snapshot: Snapshot) -> Bits:
        if self.where is None or not snapshot.parts:
            allowed = np.ones(snapshot.span, np.bool_)
        else:
            masks = [self.where.mask(part.segment.metadata) for part in snapshot.parts]
            allowed = np.concatenate(masks) if len(masks) > 1 else masks[0]
        for group in self.required:
            allowed &= _holding_all(snapshot, group)
        for group in self.excluded:
            allowed &= ~_holding_all(snapshot, group)
        return pack(allowed)


def pack(flags: Bools) -> Bits:
    bits = np.zeros(len(flags) // 16 + 1, np.uint16)
    packed = np.packbits(flags, bitorder="little")
    bits.view(np.uint8)[: len(packed)] = packed
    return bits


def only(snapshot: Snapshot, numbers: Ints) -> Bools:
    flags = np.zeros(snapshot.span, np.bool_)
    flags[numbers] = True
    return flags


def _holding_all(snapshot: Snapshot, terms: tuple[str, ...]) -> Bools:
    each = (only(snapshot, snapshot.postings([term]).documents.astype(np.int64)) for term in terms)
    flags = next(each)
    for more in each:
        flags &= more
    return flags
