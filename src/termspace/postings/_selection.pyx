"""The live postings of chosen terms, read across segments into plain arrays."""

import numpy as np

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc

from termspace._base._buffers cimport memory_of
from termspace._base._types cimport f64, i64, u8, u32
from termspace.postings._lists cimport Lists
from termspace._base._strings cimport Strings


@cython.final
cdef class Source:
    """A segment's terms and lists, its deletions, and the number of its first document."""

    cdef Strings terms
    cdef Lists lists
    cdef const u8[::1] deleted_flags
    cdef const u8* deleted
    cdef u32 base

    def __init__(self, Strings terms not None, Lists lists not None, deleted, u32 base):
        self.terms, self.lists, self.base = terms, lists, base
        if deleted is not None:
            self.deleted_flags = deleted.view(np.uint8)
            self.deleted = &self.deleted_flags[0]


cdef struct Entry:
    u32 slot  # among the selected terms
    u32 term  # in the source


@cython.final
cdef class Selection:
    cdef readonly object starts
    cdef i64* _starts
    cdef i64 terms
    cdef list sources
    cdef Entry* entries  # source by source, in ascending slots
    cdef i64* bounds

    def __dealloc__(self):
        PyMem_Free(self.entries)
        PyMem_Free(self.bounds)

    cdef allocate(self, list sources, i64 terms, i64 entries):
        self.sources = sources
        self.terms, self.starts = terms, np.zeros(terms + 1, np.int64)
        self._starts = <i64*> memory_of(self.starts)
        self.entries = <Entry*> PyMem_Malloc((entries + 1) * sizeof(Entry))
        self.bounds = <i64*> PyMem_Malloc((len(sources) + 1) * sizeof(i64))
        if not self.entries or not self.bounds:
            raise MemoryError
        self.bounds[0] = 0

    @staticmethod
    def of_terms(list sources, list terms):
        cdef Selection self = Selection()
        self.allocate(sources, len(terms), len(terms) * len(sources))
        cdef Source source
        cdef bytes text
        cdef i64 number, slot, term, end = 0
        cdef list encoded = [str.encode(each, "utf-8", "surrogatepass") for each in terms]
        for number, source in enumerate(sources):
            for slot, text in enumerate(encoded):
                term = source.terms._find(text, len(text), NULL)
                if term >= 0:
                    self.entries[end] = Entry(slot, term)
                    end += 1
            self.bounds[number + 1] = end
        self.count()
        return self

    @staticmethod
    def of_slots(list sources, list slots, i64 terms):
        """Every term: slots[s][t], which ascends with t, is where term t of source s belongs."""
        cdef Selection self = Selection()
        self.allocate(sources, terms, sum(map(len, slots)))
        cdef const i64[::1] to
        cdef i64 number, term, end = 0
        for number, to in enumerate(slots):
            for term in range(to.shape[0]):
                self.entries[end + term] = Entry(to[term], term)
            end += to.shape[0]
            self.bounds[number + 1] = end
        self.count()
        return self

    cdef count(self):
        cdef Source source
        cdef i64 number, at
        for number, source in enumerate(self.sources):
            with nogil:
                for at in range(self.bounds[number], self.bounds[number + 1]):
                    self._starts[self.entries[at].slot + 1] += source.lists.count_live(
                        self.entries[at].term, source.deleted
                    )
        for at in range(1, self.terms + 1):
            self._starts[at] += self._starts[at - 1]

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
        cdef i64 size = self._starts[last] - self._starts[first], number, at, to
        all_starts = np.empty(last - first + 1, np.int64)
        all_documents, all_values = np.empty(size, np.uint32), np.empty(size)
        cdef i64* cursors = <i64*> memory_of(all_starts)
        cdef u32* documents = <u32*> memory_of(all_documents)
        cdef f64* values = <f64*> memory_of(all_values)
        cdef Source source
        # Each cursor, kept one place up, runs from its term's start to the next term's.
        cursors[0] = 0
        for at in range(first, last):
            cursors[at - first + 1] = self._starts[at] - self._starts[first]
        for number, source in enumerate(self.sources):
            with nogil:
                for at in range(self.first_entry(number, first), self.first_entry(number, last)):
                    to = cursors[self.entries[at].slot - first + 1]
                    if to < size:
                        cursors[self.entries[at].slot - first + 1] += source.lists.decode(
                            self.entries[at].term, source.deleted, source.base,
                            &documents[to], &values[to],
                        )
        return all_starts, all_documents, all_values

    cdef i64 first_entry(self, i64 source, i64 slot) noexcept nogil:
        cdef i64 low = self.bounds[source], high = self.bounds[source + 1], middle
        while low < high:
            middle = (low + high) >> 1
            if self.entries[middle].slot < slot:
                low = middle + 1
            else:
                high = middle
        return low
