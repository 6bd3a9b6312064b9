"""The live postings of chosen terms, read across segments into plain arrays."""

import numpy as np

cimport cython
from cpython.mem cimport PyMem_Calloc, PyMem_Free, PyMem_Malloc
from cpython.object cimport PyObject
from libc.stdlib cimport free
from libc.string cimport memcpy, memmove

from termspace._base._buffers cimport items_of, memory_of
from termspace._base._growable cimport Buffer
from termspace._base._intrinsics cimport any_u32, prefetch
from termspace._base._search cimport count_below
from termspace._base._types cimport f64, i64, u8, u16, u32
from termspace.postings._cursor cimport OVERRUN
from termspace.postings._dictionary cimport Address
from termspace.postings._lists cimport Lists
from termspace.postings._live cimport LiveLists, has_bit
from termspace.storage._pieces cimport damaged

from termspace.postings._lists import PlainLists


cdef struct Entry:
    u32 slot  # among the selected terms
    u32 term  # in the segment
    u32 df  # there, with deleted documents

cdef struct Source:
    PyObject* segment  # LiveLists
    u32 base
    Entry* entries  # in ascending slots, and then one that is past them all
    i64 size
    # Those of a narrow draft, or NULL. Most of its lists are too short to be worth a call each.
    const i64* starts
    const u16* documents
    const void* counts
    const i64* position_starts
    const void* positions
    int count_width
    int position_width


cdef int view_draft(Source* source, lists) except -1:
    cdef i64 ends = len(lists.terms) + 1
    documents, counts = lists.arrays[:2]
    source.starts = <const i64*> items_of(lists.starts, ends, sizeof(i64))
    source.documents = <const u16*> items_of(documents, lists.postings, sizeof(u16))
    source.count_width = counts.itemsize
    source.counts = items_of(counts, lists.postings, source.count_width)
    if lists.has_positions:
        starts, positions = lists.arrays[2:]
        source.position_starts = <const i64*> items_of(starts, ends, sizeof(i64))
        source.position_width = positions.itemsize
        source.positions = items_of(positions, len(positions), source.position_width)
    return 0


cdef inline const Entry* first_entry(const Source* source, i64 slot) noexcept nogil:
    return source.entries + count_below(<const any_u32*> source.entries, source.size, slot, 3)


cdef inline i64 copy_draft(
    Source source, const Entry* entry, u32* documents, f64* values
) noexcept nogil:
    cdef i64 at, first = source.starts[entry.term], size = entry.df
    prefetch(source.documents + first + 256)
    prefetch(<const u8*> source.counts + (first + 256) * source.count_width)
    for at in range(size):
        documents[at] = source.base + source.documents[first + at]
        values[at] = narrow_item(source.counts, source.count_width, first + at)
    return size


cdef inline i64 copy_draft_positions(Source source, u32 term, u32* positions) noexcept nogil:
    cdef i64 at, first = source.position_starts[term]
    cdef i64 size = source.position_starts[term + 1] - first
    prefetch(<const u8*> source.positions + (first + 256) * source.position_width)
    for at in range(size):
        positions[at] = narrow_item(source.positions, source.position_width, first + at)
    return size


cdef inline u32 narrow_item(const void* items, int width, i64 at) noexcept nogil:
    return (<const u8*> items)[at] if width == 1 else (<const u16*> items)[at]


@cython.final
cdef class Selection:
    """Each segment is a LiveLists, whose documents are numbered from its one of `bases`."""

    cdef readonly object starts
    cdef i64* _starts
    cdef i64 terms, count
    cdef list segments
    cdef Source* sources
    cdef Entry* entries
    cdef i64 longest  # of the lists that are read through a Scratch

    def __dealloc__(self):
        PyMem_Free(self.entries)
        PyMem_Free(self.sources)

    cdef allocate(self, list segments, list bases, i64 terms, list most_entries):
        self.segments, self.count = segments[:], len(segments)
        self.terms, self.starts = terms, np.zeros(terms + 1, np.int64)
        self._starts = <i64*> memory_of(self.starts)
        self.entries = <Entry*> PyMem_Malloc((sum(most_entries) + self.count + 1) * sizeof(Entry))
        self.sources = <Source*> PyMem_Calloc(self.count + 1, sizeof(Source))
        if not self.entries or not self.sources:
            raise MemoryError
        cdef i64 number, first = 0
        for number in range(self.count):
            self.sources[number].segment = <PyObject*> <LiveLists?> segments[number]
            self.sources[number].base = bases[number]
            self.sources[number].entries = self.entries + first
            first += most_entries[number] + 1

    @staticmethod
    def of_terms(list segments, list bases, list terms):
        cdef Selection self = Selection()
        self.allocate(segments, bases, len(terms), [len(terms)] * len(segments))
        cdef LiveLists segment
        cdef Source* source = self.sources
        cdef Address address
        cdef bytes text
        cdef i64 slot
        cdef list encoded = [str.encode(each, "utf-8", "surrogatepass") for each in terms]
        for segment in segments:
            for slot, text in enumerate(encoded):
                (<Lists?> segment.lists).dictionary.find(text, len(text), &address)
                if address.df:
                    (<Lists> segment.lists).check_address(&address)
                    source.entries[source.size] = Entry(slot, address.term, address.df)
                    self._starts[slot + 1] += segment.live_df(&address)
                    self.longest = max(self.longest, address.df)
                    source.size += 1
            source.entries[source.size].slot = self.terms
            source += 1
        np.cumsum(self.starts, out=self.starts)
        return self

    @staticmethod
    def of_slots(list segments, list bases, list slots, i64 terms):
        """Every term: slots[s][t], which ascends with t, is where term t of segment s belongs."""
        cdef Selection self = Selection()
        self.allocate(segments, bases, terms, list(map(len, slots)))
        cdef i64 number
        for number in range(self.count):
            self.take_all(&self.sources[number], segments[number], slots[number])
        np.cumsum(self.starts, out=self.starts)
        return self

    cdef int take_all(self, Source* source, LiveLists segment, const i64[::1] slots) except -1:
        lists = segment.lists
        cdef const u32[::1] df = lists.df
        if not segment.live and isinstance(lists, PlainLists) and lists.is_narrow:
            view_draft(source, lists)
        else:
            self.longest = max(self.longest, lists.df.max(initial=0))
        cdef Scratch scratch = Scratch(self.longest if segment.live else 0)
        cdef Entry* entry
        cdef i64 term
        with nogil:
            for term in range(slots.shape[0]):
                entry = &source.entries[term]
                entry[0] = Entry(slots[term], term, df[term])
                self._starts[entry.slot + 1] += (
                    scratch.read(segment, entry) if segment.live else entry.df
                )
        source.size, source.entries[slots.shape[0]].slot = slots.shape[0], self.terms
        return 0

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
        cdef i64 size = self._starts[last] - self._starts[first], at
        all_starts = np.empty(last - first + 1, np.int64)
        all_documents, all_values = np.empty(size, np.uint32), np.empty(size)
        cdef i64* ends = <i64*> memory_of(all_starts) + 1 - first
        cdef u32* documents = <u32*> memory_of(all_documents)
        cdef f64* values = <f64*> memory_of(all_values)
        cdef Scratch scratch = Scratch(self.longest)
        cdef const Entry* entry
        cdef Source source
        with nogil:
            # Each term's end runs from its start to the next term's, as its postings are written.
            ends[first - 1] = 0
            for at in range(first, last):
                ends[at] = self._starts[at] - self._starts[first]
            for source in self.sources[:self.count]:
                entry = first_entry(&source, first)
                while entry.slot < last:
                    at = ends[entry.slot]
                    if source.starts:
                        size = copy_draft(source, entry, documents + at, values + at)
                    else:
                        size = scratch.copy(
                            <LiveLists> source.segment, entry, source.base,
                            self._starts[entry.slot + 1] - self._starts[first] - at,
                            documents + at, values + at,
                        )
                    ends[entry.slot] = at + size
                    entry += 1
        return all_starts, all_documents, all_values

    def read_positions(self, i64 first, i64 last):
        """As `read`, and then each of those postings' positions, end to end."""
        starts, documents, counts = self.read(first, last)
        cdef const i64[::1] postings = starts
        cdef const f64[::1] sizes = counts
        cdef i64[:, ::1] spans = np.empty((last - first, 2), np.int64)  # what is left to fill
        cdef Scratch scratch = Scratch(self.longest)
        cdef LiveLists segment
        cdef i64 at, size, term, total = 0, most = 0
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
        cdef const Entry* entry
        cdef Source source
        with nogil:
            for source in self.sources[:self.count]:
                entry = first_entry(&source, first)
                while entry.slot < last:
                    term = entry.slot - first
                    at = spans[term, 0]
                    if source.starts:
                        size = copy_draft_positions(source, entry.term, positions + at)
                    else:
                        size = scratch.copy_positions(
                            <LiveLists> source.segment, entry, spans[term, 1] - at, positions + at
                        )
                    spans[term, 0] = at + size
                    entry += 1
        return starts, documents, counts, all_positions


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

    cdef inline i64 copy_positions(
        self, LiveLists segment, const Entry* entry, i64 room, u32* positions
    ) except -1 nogil:
        cdef i64 size = self.read_positions(segment, entry)
        if size > room:
            damaged(segment.lists.pieces, "its positions exceed its counts")
        memcpy(positions, self.positions.data, size * sizeof(u32))
        return size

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
