"""The live postings of chosen terms, read across segments into plain arrays."""

import numpy as np

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.stdlib cimport free
from libc.string cimport memcpy, memmove

from termspace._base._buffers cimport items_of, memory_of
from termspace._base._growable cimport Buffer
from termspace._base._intrinsics cimport any_u32, prefetch
from termspace._base._search cimport count_below
from termspace._base._types cimport f64, i64, u8, u16, u32
from termspace.postings._cursor cimport OVERRUN
from termspace.postings._dictionary cimport Address
from termspace.postings._lists cimport Inverted, Lists
from termspace.postings._live cimport LiveLists, has_bit
from termspace.storage._pieces cimport damaged

from termspace.postings._lists import PlainLists


cdef struct Entry:
    u32 slot  # among the selected terms
    u32 term  # in the segment
    u32 df  # there, with deleted documents


cdef bint is_usual_draft(LiveLists segment) except -1:
    return not segment.live and isinstance(segment.lists, PlainLists) and segment.lists.is_narrow


cdef inline u32 narrow_item(const void* items, int width, i64 at) noexcept nogil:
    return (<const u8*> items)[at] if width == 1 else (<const u16*> items)[at]


@cython.final
cdef class Selection:
    """Each segment is a LiveLists, whose documents are numbered from its one of `bases`."""

    cdef readonly object starts
    cdef i64* _starts
    cdef i64 terms
    cdef list segments, bases
    cdef Entry* entries  # segment by segment, in ascending slots
    cdef i64* bounds
    cdef i64 longest  # of the lists

    def __dealloc__(self):
        PyMem_Free(self.entries)
        PyMem_Free(self.bounds)

    cdef allocate(self, list segments, list bases, i64 terms, i64 entries):
        self.segments, self.bases = segments, bases
        self.terms, self.starts = terms, np.zeros(terms + 1, np.int64)
        self._starts = <i64*> memory_of(self.starts)
        self.entries = <Entry*> PyMem_Malloc((entries + 1) * sizeof(Entry))
        self.bounds = <i64*> PyMem_Malloc((len(segments) + 1) * sizeof(i64))
        if not self.entries or not self.bounds:
            raise MemoryError
        self.bounds[0] = 0

    @staticmethod
    def of_terms(list segments, list bases, list terms):
        cdef Selection self = Selection()
        self.allocate(segments, bases, len(terms), len(terms) * len(segments))
        cdef LiveLists segment
        cdef Address address
        cdef bytes text
        cdef i64 number, slot, end = 0
        cdef list encoded = [str.encode(each, "utf-8", "surrogatepass") for each in terms]
        for number, segment in enumerate(segments):
            for slot, text in enumerate(encoded):
                (<Lists?> segment.lists).dictionary.find(text, len(text), &address)
                if address.df:
                    (<Lists> segment.lists).check_address(&address)
                    self.entries[end] = Entry(slot, address.term, address.df)
                    self._starts[slot + 1] += segment.live_df(&address)
                    self.longest = max(self.longest, address.df)
                    end += 1
            self.bounds[number + 1] = end
        np.cumsum(self.starts, out=self.starts)
        return self

    @staticmethod
    def of_slots(list segments, list bases, list slots, i64 terms):
        """Every term: slots[s][t], which ascends with t, is where term t of segment s belongs."""
        cdef Selection self = Selection()
        self.allocate(segments, bases, terms, sum(map(len, slots)))
        cdef LiveLists segment
        cdef const i64[::1] to
        cdef const u32[::1] df
        cdef i64 number, term, end = 0
        for number, segment in enumerate(segments):
            to, df = slots[number], segment.lists.df
            for term in range(to.shape[0]):
                self.entries[end + term] = Entry(to[term], term, df[term])
                self.longest = max(self.longest, df[term])
            end += to.shape[0]
            self.bounds[number + 1] = end
        for number in range(len(segments)):
            self.count(number)
        np.cumsum(self.starts, out=self.starts)
        return self

    cdef count(self, i64 number):
        cdef LiveLists segment = self.segments[number]
        cdef Scratch scratch = Scratch(self.longest if segment.live else 0)
        cdef Entry* entry
        cdef i64 at, df
        with nogil:
            for at in range(self.bounds[number], self.bounds[number + 1]):
                entry = &self.entries[at]
                df = scratch.read(segment, entry) if segment.live else entry.df
                self._starts[entry.slot + 1] += df

    def ranges(self, i64 limit):
        """Ranges of terms that cover them all, each one term or at most `limit` postings."""
        cdef i64 term, first = 0, terms = self.terms
        found = []
        for term in range(1, terms + 1):
            if term == terms or self._starts[term + 1] - self._starts[first] > limit:
                found.append((first, term))
                first = term
        return found

    def read(self, i64 first, i64 last):
        """Where each of the terms first..last - 1 starts; the postings' documents and values."""
        if not 0 <= first <= last <= self.terms:
            raise IndexError((first, last))
        cdef i64 size = self._starts[last] - self._starts[first], number, at
        all_starts = np.empty(last - first + 1, np.int64)
        all_documents, all_values = np.empty(size, np.uint32), np.empty(size)
        cdef i64* ends = <i64*> memory_of(all_starts) + 1 - first
        cdef u32* documents = <u32*> memory_of(all_documents)
        cdef f64* values = <f64*> memory_of(all_values)
        cdef Scratch scratch = Scratch(self.longest)
        cdef LiveLists segment
        cdef Entry* entry
        cdef u32 base
        # Each term's end runs from its start to the next term's, as its postings are written.
        ends[first - 1] = 0
        for at in range(first, last):
            ends[at] = self._starts[at] - self._starts[first]
        for number, segment in enumerate(self.segments):
            base = self.bases[number]
            if is_usual_draft(segment):
                self.read_draft(number, first, last, ends, documents, values)
                continue
            with nogil:
                for at in range(self.first_entry(number, first), self.first_entry(number, last)):
                    entry = &self.entries[at]
                    size = self._starts[entry.slot + 1] - self._starts[first] - ends[entry.slot]
                    ends[entry.slot] += scratch.copy(
                        segment, entry, base, size,
                        documents + ends[entry.slot], values + ends[entry.slot],
                    )
        return all_starts, all_documents, all_values

    cdef read_draft(self, i64 number, i64 first, i64 last, i64* ends, u32* documents, f64* values):
        """Most of a draft's lists are so short that a call for each would cost more than it."""
        cdef Inverted lists = (<LiveLists> self.segments[number]).lists
        cdef const i64[::1] starts = lists.starts
        cdef const u16* holders = <const u16*> items_of(lists.arrays[0], lists.postings, 2)
        cdef int width = lists.arrays[1].itemsize
        cdef const void* counts = items_of(lists.arrays[1], lists.postings, width)
        cdef u32 base = self.bases[number]
        cdef const Entry* entry
        cdef i64 at, i, source, to
        with nogil:
            for at in range(self.first_entry(number, first), self.first_entry(number, last)):
                entry = &self.entries[at]
                source, to = starts[entry.term], ends[entry.slot]
                ends[entry.slot] += entry.df
                prefetch(holders + source + 256)
                prefetch(<const u8*> counts + (source + 256) * width)
                for i in range(entry.df):
                    documents[to + i] = base + holders[source + i]
                    values[to + i] = narrow_item(counts, width, source + i)

    def read_positions(self, i64 first, i64 last):
        """As `read`, and then each of those postings' positions, end to end."""
        starts, documents, counts = self.read(first, last)
        cdef const i64[::1] postings = starts
        cdef const f64[::1] sizes = counts
        cdef i64[:, ::1] spans = np.empty((last - first, 2), np.int64)  # what is left to fill
        cdef Scratch scratch = Scratch(self.longest)
        cdef LiveLists segment
        cdef i64 number, at, size, term, total = 0, most = 0
        for segment in self.segments:
            if not segment.lists.has_positions:
                raise ValueError("these lists have no positions")
            most += segment.lists.most_positions
        with nogil:
            for term in range(last - first):
                spans[term, 0] = total
                for at in range(postings[term], postings[term + 1]):
                    total += min(<i64> sizes[at], most + 1)
                spans[term, 1] = total = min(total, most + 1)
        if total > most:
            damaged(None, "its counts exceed its positions")
        all_positions = np.empty(total, np.uint32)
        cdef u32* positions = <u32*> memory_of(all_positions)
        for number, segment in enumerate(self.segments):
            if is_usual_draft(segment):
                self.read_draft_positions(number, first, last, spans, positions)
                continue
            with nogil:
                for at in range(self.first_entry(number, first), self.first_entry(number, last)):
                    term = self.entries[at].slot - first
                    size = scratch.read_positions(segment, &self.entries[at])
                    if size > spans[term, 1] - spans[term, 0]:
                        damaged(segment.lists.pieces, "its positions exceed its counts")
                    memcpy(positions + spans[term, 0], scratch.positions.data, size * sizeof(u32))
                    spans[term, 0] += size
        return starts, documents, counts, all_positions

    cdef read_draft_positions(self, i64 number, i64 first, i64 last, i64[:, ::1] spans, u32* out):
        cdef const i64[::1] starts
        starts, every = (<LiveLists> self.segments[number]).lists.arrays[2:]
        cdef int width = every.itemsize
        cdef const void* positions = items_of(every, len(every), width)
        cdef const Entry* entry
        cdef i64 at, i, to
        with nogil:
            for at in range(self.first_entry(number, first), self.first_entry(number, last)):
                entry = &self.entries[at]
                to = spans[entry.slot - first, 0] - starts[entry.term]
                for i in range(starts[entry.term], starts[entry.term + 1]):
                    out[to + i] = narrow_item(positions, width, i)
                spans[entry.slot - first, 0] = to + starts[entry.term + 1]

    cdef i64 first_entry(self, i64 segment, i64 slot) noexcept nogil:
        cdef i64 low = self.bounds[segment], size = self.bounds[segment + 1] - low
        return low + count_below(<const any_u32*> (self.entries + low), size, slot, 3)


@cython.final
cdef class Scratch:
    """Room for one whole list."""

    cdef u32* documents
    cdef f64* values
    cdef Buffer positions

    def __cinit__(self, i64 size):
        self.values = <f64*> PyMem_Malloc((size + OVERRUN) * (sizeof(f64) + sizeof(u32)))
        if not self.values:
            raise MemoryError
        self.documents = <u32*> (self.values + size)

    def __dealloc__(self):
        PyMem_Free(self.values)
        free(self.positions.data)

    cdef i64 read(self, LiveLists segment, const Entry* entry) except -1 nogil:
        """Hold a list's live postings, and return their number."""
        cdef i64 at, kept = 0
        segment.lists.decode(entry.term, entry.df, self.documents, self.values)
        for at in range(entry.df):
            self.documents[kept], self.values[kept] = self.documents[at], self.values[at]
            kept += has_bit(segment.live, self.documents[kept])
        return kept

    cdef inline i64 read_positions(self, LiveLists segment, const Entry* entry) except -1 nogil:
        """Hold the positions of a list's live postings, and return their number."""
        self.positions.size = 0
        segment.lists.append_positions(entry.term, &self.positions)
        if not segment.live:
            return self.positions.size // sizeof(u32)
        cdef u32* positions = <u32*> self.positions.data
        cdef i64 at, count, passed = 0, kept = 0
        segment.lists.decode(entry.term, entry.df, self.documents, self.values)
        for at in range(entry.df):
            count = <i64> self.values[at]
            if has_bit(segment.live, self.documents[at]):
                memmove(positions + kept, positions + passed, count * sizeof(u32))
                kept += count
            passed += count
        return kept

    cdef inline i64 copy(
        self, LiveLists segment, const Entry* entry, u32 base, i64 room, u32* documents, f64* values
    ) except -1 nogil:
        cdef i64 at, size = entry.df
        cdef const u32* local = self.documents
        if segment.live:
            size = min(self.read(segment, entry), room)
            memcpy(values, self.values, size * sizeof(f64))
        else:
            segment.lists.decode(entry.term, size, self.documents, values)
        for at in range(size):
            documents[at] = base + local[at]
        return size
