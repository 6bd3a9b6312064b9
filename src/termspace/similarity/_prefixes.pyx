"""Documents as rows of terms, rarest first, and an inverted index of the rows' prefixes."""

import numpy as np

cimport cython
from libc.math cimport sqrt
from libc.string cimport memcmp

from termspace._base._intrinsics cimport prefetch
from termspace._base._types cimport u64

ENTRY = np.dtype([("key", "u4"), ("weight", "f4")])
PROBE = np.dtype([("first", "i8"), ("size", "u4"), ("weight", "f4")])
ROW = np.dtype([("start", "i8"), ("first_probe", "i8"), ("prefix", "u4"), ("size", "u4")])

cdef enum:
    AHEAD = 8


def row_sizes(
    const i64[:, ::1] spans, const u32[::1] documents, const f32[::1] weights, i64 rows
):
    """How many weights above 0 each document has in the given spans of postings."""
    all_sizes = np.zeros(rows, np.uint32)
    cdef u32[::1] sizes = all_sizes
    cdef i64 term, at
    with nogil:
        for term in range(spans.shape[0]):
            for at in range(spans[term, 0], spans[term, 1]):
                sizes[documents[at]] += weights[at] > 0
    return all_sizes


def fill_rows(
    const i64[:, ::1] spans, const u32[::1] documents, const f32[::1] weights,
    i64[::1] cursors, Entry[::1] entries, i64 first, i64 last,
):
    """Write the rows of documents first..last - 1, each from its cursor. Term t is spans[t]."""
    cdef i64 term, at, end, middle
    with nogil:
        for term in range(spans.shape[0] if entries.shape[0] else 0):  # every weight may be 0
            if term + AHEAD < spans.shape[0]:
                prefetch(&documents[spans[term + AHEAD, 0]])
                prefetch(&weights[spans[term + AHEAD, 0]])
            at, end = spans[term, 0], spans[term, 1]
            while at < end:
                middle = (at + end) >> 1
                if documents[middle] < first:
                    at = middle + 1
                else:
                    end = middle
            end = spans[term, 1]
            while at < end and documents[at] < last:
                prefetch(&entries[0] + cursors[documents[min(at + 2 * AHEAD, end - 1)]])
                if weights[at] > 0:
                    entries[cursors[documents[at]]] = Entry(term, weights[at])
                    cursors[documents[at]] += 1
                at += 1


def originals(const i64[::1] starts, const Entry[::1] entries, f64 least):
    """For each row, the first row equal to it, if their product is at least `least`; or itself."""
    cdef i64 row, other, at, size, count = starts.shape[0] - 1
    all_firsts = np.arange(count, dtype=np.uint32)
    cdef u32[::1] firsts = all_firsts
    cdef u64[::1] digests = np.zeros(count, np.uint64)
    cdef i64[::1] table = np.full(2 << int(count).bit_length(), -1, np.int64)
    cdef u64 digest, mask = table.shape[0] - 1
    cdef f64 product
    with nogil:
        for row in range(count):
            digest, product, size = 0, 0, starts[row + 1] - starts[row]
            for at in range(starts[row], starts[row + 1]):
                digest += entries[at].key + (<u64> (entries[at].weight * 4e9) << 32)
                digest = (digest ^ digest >> 29) * 0x9E3779B97F4A7C15ULL
                product += <f64> entries[at].weight * entries[at].weight
            if not size or product < least:
                continue
            digests[row] = digest
            at = (digest ^ digest >> 32) & mask
            while table[at] >= 0:
                other = table[at]
                if (
                    digests[other] == digest
                    and starts[other + 1] - starts[other] == size
                    and not memcmp(
                        &entries[starts[row]], &entries[starts[other]], size * sizeof(Entry)
                    )
                ):
                    firsts[row] = other
                    break
                at = (at + 1) & mask
            else:
                table[at] = row
    return all_firsts


cdef cut(
    const i64[::1] starts, const Entry[::1] entries, const u32[::1] documents, f64 depth, u32 terms
):
    """Each document's prefix, and the first term and norm of the rest: a norm under `depth`."""
    cdef i64 row, at, first, end, count = documents.shape[0]
    columns = np.empty(count, np.uint32), np.empty(count, np.uint32), np.empty(count, np.float32)
    cdef u32[::1] prefixes = columns[0], boundaries = columns[1]
    cdef f32[::1] rests = columns[2]
    cdef f64 squares, more
    with nogil:
        for row in range(count):
            first, end = starts[documents[row]], starts[documents[row] + 1]
            at, squares = end, 0
            while at > first:
                more = squares + <f64> entries[at - 1].weight * entries[at - 1].weight
                if more >= depth * depth:
                    break
                at, squares = at - 1, more
            prefixes[row], rests[row] = at - first, sqrt(squares)
            boundaries[row] = entries[at].key if at < end else terms
    return columns


@cython.final
cdef class Prefixes:
    """The rows that have a prefix, placed in the order of their boundaries.

    A row's boundary is the first term after its prefix. In this order, whatever a row shares
    with the prefix of an earlier one lies in its own prefix too.
    """

    def __init__(self, starts, entries, i64 terms, documents, f64 depth):
        prefixes, boundaries, rests = cut(starts, entries, documents, depth, terms)
        order = np.flatnonzero(prefixes).astype(np.uint64)
        order = np.sort(boundaries[order].astype(np.uint64) << 32 | order).astype(np.uint32)
        self.documents = documents = documents[order]
        self.boundaries = boundaries[order]
        self.rests = np.append(rests[order], np.zeros(SWEPT_TOGETHER, np.float32))
        self.entries, self.terms, self.count = entries, terms, len(order)
        rows = np.empty(self.count, ROW)
        rows["start"], rows["prefix"] = starts[documents], prefixes[order]
        rows["size"] = starts[documents + 1] - rows["start"]
        rows["first_probe"] = np.cumsum(rows["prefix"], dtype=np.int64) - rows["prefix"]
        self.rows, self.longest = rows, rows["prefix"].max(initial=0)
        self.size = prefixes.sum(dtype=np.int64)
        self.postings, self.probes = np.empty(self.size, ENTRY), np.empty(self.size, PROBE)
        self.costs = np.zeros(self.count, np.int64)  # the postings that each row visits
        cdef i64[:, ::1] lists = np.zeros((2, terms + 1), np.int64)
        cdef i64[::1] costs = self.costs
        with nogil:
            self.fill(lists[0], lists[1], costs)

    cdef void fill(self, i64[::1] starts, i64[::1] cursors, i64[::1] costs) noexcept nogil:
        cdef i64 place, at, term, to
        cdef Row row
        cdef Entry entry
        # The probes hold their terms for a while, so that the rows are fetched only once.
        for place in range(self.count):
            prefetch(&self.entries[self.rows[min(place + AHEAD, self.count - 1)].start])
            row = self.rows[place]
            for at in range(row.prefix):
                entry = self.entries[row.start + at]
                self.probes[row.first_probe + at] = Probe(entry.key, 0, entry.weight)
                starts[entry.key + 1] += 1
        for term in range(self.terms):
            cursors[term] = starts[term]
            starts[term + 1] += starts[term]
        for place in range(self.count):
            row = self.rows[place]
            for at in range(row.first_probe, row.first_probe + row.prefix):
                term = self.probes[at].first
                to = cursors[term]
                cursors[term] = to + 1
                self.postings[to] = Entry(place, self.probes[at].weight)
                self.probes[at].first, self.probes[at].size = starts[term], to - starts[term]
                costs[place] += to - starts[term]
