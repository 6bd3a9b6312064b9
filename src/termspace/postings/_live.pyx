"""A segment's lists with its deletions, which leave the lists themselves untouched."""

import numpy as np

cimport cython
from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree

from termspace._base._buffers cimport memory_of
from termspace.postings._cursor cimport find_documents
from termspace.postings._layout cimport WINDOW_BITS, List, has_block_levels, pieces_of
from termspace.postings._lists cimport Lists

cdef enum:
    REMEMBERED = 4096  # frequencies, each with its term in one word, so that threads need no lock
    STRIDE = 512
    SEARCH_COST = 8  # of looking for one document in a sparse list, in postings read in order


@cython.final
cdef class LiveLists:
    def __init__(self, Inverted lists not None, const u32[::1] deleted, LiveLists earlier=None):
        """`deleted` ascends. It is in addition to those of `earlier`, which knows their dfs."""
        self.lists, self.deleted, self.earlier = lists, deleted, earlier
        cdef i64 at
        cdef u16* live
        if deleted.shape[0]:
            if earlier is None:
                self.bits = np.full(pieces_of(lists.span, 4), 0xFFFF, np.uint16)
            else:
                self.bits = earlier.bits.copy()
            self.live = live = <u16*> memory_of(self.bits)
            for at in range(deleted.shape[0]):
                live[deleted[at] >> 4] &= ~(1 << (deleted[at] & 15))
            self.remembered = <u64*> PyMem_RawCalloc(REMEMBERED, sizeof(u64))
            if not self.remembered:
                raise MemoryError

    def __dealloc__(self):
        PyMem_RawFree(self.remembered)

    cdef i64 live_df(self, const Address* address) except -1 nogil:
        if not self.live or not address.df:
            return address.df
        cdef u64* slot = &self.remembered[address.term % REMEMBERED]
        cdef u64 known = slot[0], tag = <u64> address.term + 1
        cdef List list
        if known >> 32 != tag:
            (<Lists> self.lists).open(address, &list)
            slot[0] = known = tag << 32 | count_live(self, address, &list)
        return <u32> known


cdef i64 count_live(LiveLists self, const Address* address, const List* list) except -1 nogil:
    """Look for each deleted document in the list, or for each posting among them: the cheaper."""
    cdef i64 window, at = 0, count = 0, size = self.deleted.shape[0]
    cdef u32[STRIDE] holders, positions
    if not has_block_levels(list) and list.size < SEARCH_COST * size:
        for window in range(pieces_of(list.span, WINDOW_BITS)):
            for at in range(list.windows[window], list.windows[window + 1]):
                count += has_bit(self.live, window << WINDOW_BITS | list.lows[at])
        return count
    count = list.size if self.earlier is None else self.earlier.live_df(address)
    while at < size:
        count -= find_documents(
            list, &self.deleted[at], min(size - at, <i64> STRIDE), holders, positions
        )
        at += STRIDE
    return count
