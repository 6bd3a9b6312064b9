"""Finding the earlier rows whose cosine with a row reaches a threshold.

As in All-Pairs (Bayardo, Ma and Srikant, 2007) and L2AP (Anastasiu and Karypis, 2014), products
are summed over indexed prefixes only, and Cauchy-Schwarz bounds what the rest may add. Bounds
only discard: a pair's score is summed afresh, in one order, wherever the rows were cut.
"""

import numpy as np

cimport cython
from libc.float cimport FLT_EPSILON
from libc.math cimport sqrt

from termspace._intrinsics cimport prefetch
from termspace._types cimport f32, f64, i64, u32
from termspace.vectors._forest cimport Forest
from termspace.vectors._prefixes cimport Entry, Prefixes, Probe, Row

SLOT = np.dtype([("sum", "f4"), ("rest", "f4")])
CANDIDATE = np.dtype([("place", "u4"), ("sum", "f4")])

cdef enum:
    AHEAD = 8
    STRIDE = 4  # entries between two looks at a candidate's bound
    CANDIDATE_STEPS = 16  # fetching a candidate's row, in the time of visiting one posting
    LARGE_GROUP = 32
    LISTS_TRIED = 8


cdef struct Slot:
    f32 sum
    f32 rest  # a copy, to share the sum's cache line


cdef struct Candidate:
    u32 place
    f32 sum


@cython.final
cdef class Prober:
    """One thread's scratch. Sums and `dense` are all 0 between rows."""

    cdef Prefixes index
    cdef f64 least
    cdef Slot[::1] slots
    cdef Candidate[::1] candidates
    cdef f32[::1] dense
    cdef u32[::1] jumps
    cdef readonly Forest forest
    cdef readonly i64 steps  # spent on candidates that failed
    # The row at hand:
    cdef u32 place
    cdef Row row
    cdef const Entry* entries
    cdef const Probe* probes
    cdef f32[::1] norms  # of the row from each term of its prefix on
    cdef f32 floor  # `least`, less all that rounding can take from a bound

    def __init__(self, Prefixes index not None, f64 least, bint grouping=False):
        self.index, self.least = index, least
        slots = np.zeros(index.count, SLOT)
        slots["rest"] = index.rests
        self.slots, self.candidates = slots, np.empty(index.count, CANDIDATE)
        self.dense = np.zeros(index.terms, np.float32)
        self.norms = np.empty(index.longest + 1, np.float32)
        if grouping:
            self.forest = Forest(index.count)
            self.jumps = np.zeros(index.postings.shape[0], np.uint32)

    def pairs(self, const i64[::1] places):
        """The pairs that these places make with earlier ones: earlier, later, cosine."""
        room = np.minimum(self.index.costs[places], places).sum()
        columns = np.empty(room, np.uint32), np.empty(room, np.uint32), np.empty(room, np.float32)
        cdef u32[::1] earlier = columns[0], later = columns[1]
        cdef f32[::1] scores = columns[2]
        cdef i64 number, at, count, found = 0
        cdef f64 cosine
        with nogil:
            for number in range(places.shape[0]):
                self.take(places[number])
                count = self.gather()
                if not count:
                    continue
                self.spread(1)
                for at in range(count):
                    cosine = self.verify(at, count)
                    if self.qualifies(cosine):
                        earlier[found], later[found] = self.candidates[at].place, self.place
                        scores[found] = min(cosine, 1.0)
                        found += 1
                self.spread(0)
        return tuple([column[:found].copy() for column in columns])

    def unite(self, const i64[::1] places):
        """Put each of these places in one set of the forest with the earlier ones like it."""
        cdef i64 number, at, count
        cdef u32 previous
        with nogil:
            for number in range(places.shape[0]):
                previous = self.place
                self.take(places[number])
                if self.join_large_group(previous):
                    count = self.gather_outsiders()
                else:
                    count = self.gather()
                if not count:
                    continue
                self.spread(1)
                for at in range(count):
                    if self.forest.root(self.candidates[at].place) != self.forest.root(self.place):
                        if self.qualifies(self.verify(at, count)):
                            self.forest.unite(self.candidates[at].place, self.place)
                self.spread(0)

    cdef inline bint qualifies(self, f64 cosine) noexcept nogil:
        return cosine >= self.least and cosine > 0

    cdef void take(self, u32 place) noexcept nogil:
        self.place, self.row = place, self.index.rows[place]
        self.entries = &self.index.entries[self.row.start]
        self.probes = &self.index.probes[self.row.first_probe]
        self.floor = self.least - FLT_EPSILON * (self.row.prefix + 16)
        prefetch(self.entries)
        cdef i64 at
        cdef f64 squares = <f64> self.index.rests[place] * self.index.rests[place]
        self.norms[self.row.prefix] = self.index.rests[place]
        for at in range(<i64> self.row.prefix - 1, -1, -1):
            prefetch(&self.index.postings[self.probes[at].first])
            squares += <f64> self.probes[at].weight * self.probes[at].weight
            self.norms[at] = sqrt(squares)

    cdef void spread(self, f32 factor) noexcept nogil:
        cdef i64 at
        for at in range(self.row.size):
            self.dense[self.entries[at].key] = factor * self.entries[at].weight

    cdef i64 gather(self) noexcept nogil:
        """Sum over the prefixes, and list the candidates: the rows that may yet qualify."""
        cdef i64 at, count = 0, visited = 0
        for at in range(self.row.prefix):
            self.add(at, self.probes[at].first, self.probes[at].size)
            visited += self.probes[at].size
        if visited > self.place:
            return self.sweep()
        for at in range(<i64> self.row.prefix - 1, -1, -1):
            count = self.collect(at, self.probes[at].first, self.probes[at].size, count)
        return count

    cdef inline void add(self, i64 probe, i64 first, i64 size) noexcept nogil:
        cdef const Entry* postings = &self.index.postings[first]
        cdef Slot* slots = &self.slots[0]
        cdef f32 weight = self.probes[probe].weight
        cdef i64 at
        for at in range(size):
            slots[postings[at].key].sum += weight * postings[at].weight

    cdef inline i64 collect(self, i64 probe, i64 first, i64 size, i64 count) noexcept nogil:
        """Probes come last first, so a row is met at its last shared term: the tightest bound."""
        cdef const Entry* postings = &self.index.postings[first]
        cdef Slot* slots = &self.slots[0]
        cdef Candidate* candidates = &self.candidates[0]
        cdef f32 norm = self.norms[probe + 1], floor = self.floor
        cdef i64 at
        for at in range(size):
            count = offer(slots, postings[at].key, norm, floor, candidates, count)
        return count

    cdef i64 sweep(self) noexcept nogil:
        """`collect` from every earlier row, when there are fewer of those than postings."""
        cdef Slot* slots = &self.slots[0]
        cdef Candidate* candidates = &self.candidates[0]
        cdef const u32* boundaries = &self.index.boundaries[0]
        cdef i64 probe, place, end, high, middle, first = 0, count = 0
        cdef f32 norm, floor = self.floor
        for probe in range(self.row.prefix + 1):
            end, high, norm = first, self.place, self.norms[probe]
            while end < high:
                middle = (end + high) >> 1
                if probe == self.row.prefix or boundaries[middle] <= self.entries[probe].key:
                    end = middle + 1
                else:
                    high = middle
            for place in range(first, end):
                count = offer(slots, place, norm, floor, candidates, count)
            first = end
        return count

    cdef inline f64 verify(self, i64 at, i64 count) noexcept nogil:
        """A candidate's cosine, or 0 as soon as it cannot qualify."""
        cdef const Row* ahead
        if at + 2 * AHEAD < count:
            prefetch(&self.index.rows[self.candidates[at + 2 * AHEAD].place])
        if at + AHEAD < count:
            ahead = &self.index.rows[self.candidates[at + AHEAD].place]
            prefetch(&self.index.entries[ahead.start] + ahead.prefix)
        cdef Candidate candidate = self.candidates[at]
        cdef i64 before = self.steps
        cdef f64 cosine = self.cosine(candidate.place) if self.may_qualify(candidate) else 0
        if self.qualifies(cosine):
            self.steps = before
        return cosine

    cdef inline bint may_qualify(self, Candidate candidate) noexcept nogil:
        """Go through the candidate's rest while the two rows' unspent norms can fill the gap."""
        cdef Row other = self.index.rows[candidate.place]
        cdef const Entry* entries = &self.index.entries[other.start]
        cdef const f32* dense = &self.dense[0]
        cdef f64 own = self.norm_from(self.index.boundaries[candidate.place])
        cdef f64 theirs = self.slots[candidate.place].rest, gap = self.floor - candidate.sum
        cdef f64 weight, match
        cdef i64 step, at = other.prefix
        # Squares are spent by subtraction, so they start a little high.
        own, theirs = own * own * (1 + 4 * FLT_EPSILON), theirs * theirs * (1 + 4 * FLT_EPSILON)
        while gap > 0 and gap * gap <= own * theirs and at + STRIDE <= other.size:
            for step in range(STRIDE):
                weight, match = entries[at + step].weight, dense[entries[at + step].key]
                gap -= weight * match
                theirs -= weight * weight
                own -= match * match
            at += STRIDE
        self.steps += CANDIDATE_STEPS + at - other.prefix
        return gap <= 0 or gap * gap <= own * theirs

    cdef inline f32 norm_from(self, u32 term) noexcept nogil:
        cdef i64 half, low = 0, size = self.row.prefix
        while size > 1:
            half = size >> 1
            low += half & -<i64> (self.entries[low + half].key < term)
            size -= half
        return self.norms[low + (self.entries[low].key < term)]

    cdef inline f64 cosine(self, u32 place) noexcept nogil:
        cdef Row other = self.index.rows[place]
        cdef const Entry* entries = &self.index.entries[other.start]
        cdef f64 total = 0
        cdef i64 at
        for at in range(other.size):
            total += <f64> entries[at].weight * self.dense[entries[at].key]
        self.steps += other.size
        return total

    cdef bint join_large_group(self, u32 previous) noexcept nogil:
        """Try the rows likeliest to be in the same large group: the previous, and lists' last."""
        cdef i64 at
        cdef Probe probe
        if self.joins(previous):
            return True
        for at in range(min(<i64> self.row.prefix, <i64> LISTS_TRIED)):
            probe = self.probes[self.row.prefix - 1 - at]
            if probe.size >= LARGE_GROUP:
                if self.joins(self.index.postings[probe.first + probe.size - 1].key):
                    return True
        return False

    cdef bint joins(self, u32 other) noexcept nogil:
        if self.forest.sizes[self.forest.root(other)] < LARGE_GROUP:
            return False
        self.spread(1)
        cdef bint alike = self.qualifies(self.cosine(other))
        self.spread(0)
        if alike:
            self.forest.unite(other, self.place)
        return alike

    cdef i64 gather_outsiders(self) noexcept nogil:
        """`gather`, stepping over the row's own group."""
        cdef u32 group = self.forest.root(self.place)
        cdef i64 turn, probe, at, end, count = 0, prefix = self.row.prefix
        for turn in range(2 * prefix):
            probe = turn if turn < prefix else 2 * prefix - 1 - turn
            end = self.probes[probe].first + self.probes[probe].size
            at = self.after_members(group, self.probes[probe].first, end)
            while at < end:
                if turn < prefix:
                    self.add(probe, at, 1)
                else:
                    count = self.collect(probe, at, 1, count)
                at = self.after_members(group, at + 1, end)
        return count

    cdef inline i64 after_members(self, u32 group, i64 first, i64 end) noexcept nogil:
        """Groups never split, so a run of members, once found, is one jump ever after."""
        cdef i64 at = first
        while at < end and self.forest.root(self.index.postings[at].key) == group:
            at += 1 + self.jumps[at]
        if at > first:
            self.jumps[first] = at - first - 1
        return at


cdef inline i64 offer(
    Slot* slots, u32 place, f32 norm, f32 floor, Candidate* candidates, i64 count
) noexcept nogil:
    """Clear a sum, and keep its row if the rest may lift it to the floor."""
    cdef Slot slot = slots[place]
    slots[place].sum = 0
    if slot.sum + slot.rest * norm >= floor and slot.sum > 0:
        candidates[count] = Candidate(place, slot.sum)
        return count + 1
    return count
