"""Finding the earlier rows whose cosine with a row reaches a threshold.

As in All-Pairs (Bayardo, Ma and Srikant, 2007) and L2AP (Anastasiu and Karypis, 2014), products
are summed over indexed prefixes only, and Cauchy-Schwarz bounds what the rest may add. Bounds
only discard, so float32 serves for them. A score is a float64 sum from the rarest term on.
"""

import numpy as np

cimport cython
from libc.float cimport FLT_EPSILON
from libc.math cimport sqrt
from libc.string cimport memset

from termspace._base._search cimport count_below
from termspace._base._intrinsics cimport above16, any_u32, dispatched, lowest_bit, prefetch
from termspace._base._types cimport f32, f64, i16, i64, u32, u64
from termspace.similarity._forest cimport Forest
from termspace.similarity._prefixes cimport SWEPT_TOGETHER, Entry, Prefixes, Probe, Row

cdef enum:
    AHEAD = 8
    STRIDE = 4  # entries between two looks at a candidate's bound
    CANDIDATE_STEPS = 16  # fetching a candidate's row, in the time of visiting one posting
    SWEPT_PER_STEP = 12  # rows that a sweep passes in the time of collecting from one posting
    LARGE_GROUP = 32
    TRYING_SHARE = 8  # at most 1/8 of a row's work goes on trying to avoid it

cdef f64 ROUNDING = 5e-7  # more than norms in float32 can take from a bound


cdef inline bint may_reach(f32 total, f32 rest, f32 norm, f32 floor) noexcept nogil:
    return (total + rest * norm >= floor) & (total > 0)


@cython.final
cdef class Prober:
    """One thread's scratch. Sums and `dense` are all 0 between rows."""

    cdef Prefixes index
    cdef f64 least
    cdef f32[::1] sums
    cdef u32[::1] candidates
    cdef f32[::1] partials  # the candidates' sums
    cdef f32[::1] dense
    cdef u32[::1] jumps
    cdef readonly Forest forest
    cdef readonly i64 steps  # spent on verifying
    # The row at hand:
    cdef u32 place
    cdef Row row
    cdef f32 floor  # for bounds: `least`, less all that rounding may take from them
    cdef const Entry* entries
    cdef const Probe* probes
    cdef f32[::1] norms  # of the row from each term of its prefix on

    def __init__(self, Prefixes index not None, f64 least, bint grouping=False):
        self.index, self.least = index, least
        self.sums, self.partials = np.zeros((2, index.count + SWEPT_TOGETHER), np.float32)
        self.candidates = np.empty(index.count + 1, np.uint32)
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
                        earlier[found], later[found] = self.candidates[at], self.place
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
                    if self.forest.root(self.candidates[at]) != self.forest.root(self.place):
                        if self.qualifies(self.verify(at, count)):
                            self.forest.unite(self.candidates[at], self.place)
                self.spread(0)

    cdef inline bint qualifies(self, f64 cosine) noexcept nogil:
        return cosine >= self.least and cosine > 0

    cdef void take(self, u32 place) noexcept nogil:
        self.place, self.row = place, self.index.rows[place]
        self.entries = &self.index.entries[self.row.start]
        self.probes = &self.index.probes[self.row.first_probe]
        self.floor = self.least - ROUNDING - (self.row.prefix + 4) * FLT_EPSILON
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
        if visited * SWEPT_PER_STEP > self.place:
            sweep(self, &count)
            return count
        for at in range(<i64> self.row.prefix - 1, -1, -1):
            count = self.collect(at, self.probes[at].first, self.probes[at].size, count)
        return count

    cdef inline void add(self, i64 probe, i64 first, i64 size) noexcept nogil:
        cdef const Entry* postings = &self.index.postings[first]
        cdef f32* sums = &self.sums[0]
        cdef f32 weight = self.probes[probe].weight
        cdef i64 at
        for at in range(size):
            sums[postings[at].key] += weight * postings[at].weight

    cdef inline i64 collect(self, i64 probe, i64 first, i64 size, i64 count) noexcept nogil:
        """Clear the sums, and keep the rows whose rests may lift them to the floor.

        Probes come last first, so a row is met at its last shared term: the tightest bound.
        """
        cdef const Entry* postings = &self.index.postings[first]
        cdef const f32* rests = &self.index.rests[0]
        cdef f32* sums = &self.sums[0]
        cdef u32* candidates = &self.candidates[0]
        cdef f32* partials = &self.partials[0]
        cdef f32 total, norm = self.norms[probe + 1], floor = self.floor
        cdef u32 place
        cdef i64 at
        for at in range(size):
            candidates[count] = place = postings[at].key
            partials[count] = total = sums[place]
            sums[place] = 0
            count += may_reach(total, rests[place], norm, floor)
        return count

    cdef inline f64 verify(self, i64 at, i64 count) noexcept nogil:
        """A candidate's cosine, or 0 as soon as it cannot qualify."""
        cdef const Row* ahead
        if at + 2 * AHEAD < count:
            prefetch(&self.index.rows[self.candidates[at + 2 * AHEAD]])
        if at + AHEAD < count:
            ahead = &self.index.rows[self.candidates[at + AHEAD]]
            prefetch(&self.index.entries[ahead.start] + ahead.prefix)
        return self.complete(self.candidates[at], self.partials[at])

    cdef inline f64 complete(self, u32 place, f64 total) noexcept nogil:
        """Go through a row's rest while the two rows' unspent norms can fill the gap."""
        cdef Row other = self.index.rows[place]
        cdef const Entry* entries = &self.index.entries[other.start]
        cdef const f32* dense = &self.dense[0]
        cdef f64 gap, weight, match, own = 1, theirs = self.index.rests[place]
        cdef i64 step, at = other.prefix
        if total < self.floor:
            own = self.norm_from(self.index.boundaries[place])
        # Squares are spent by subtraction, so they start a little high.
        own, theirs = own * own * (1 + ROUNDING), theirs * theirs * (1 + ROUNDING)
        self.steps += CANDIDATE_STEPS
        while total < self.floor and at + STRIDE <= other.size:
            gap = self.floor - total
            if gap * gap > own * theirs:
                return 0
            for step in range(STRIDE):
                weight, match = entries[at + step].weight, dense[entries[at + step].key]
                total += weight * match
                theirs -= weight * weight
                own -= match * match
            at += STRIDE
            self.steps += STRIDE
        if self.added(total, entries + at, other.size - at) < self.floor:
            return 0
        return self.added(0, entries, other.size)

    cdef inline f64 added(self, f64 total, const Entry* entries, i64 size) noexcept nogil:
        cdef i64 at
        for at in range(size):
            total += <f64> entries[at].weight * self.dense[entries[at].key]
        self.steps += size
        return total

    cdef inline f32 norm_from(self, u32 term) noexcept nogil:
        cdef const any_u32* keys = <const any_u32*> self.entries
        return self.norms[count_below(keys, self.row.prefix, term, sizeof(Entry) // sizeof(u32))]

    cdef bint join_large_group(self, u32 previous) noexcept nogil:
        """Look for one like row in a large group: the previous row, or near the lists' ends."""
        cdef i64 at, back = 0, budget = 0
        cdef Probe probe
        for at in range(self.row.prefix):
            budget += self.probes[at].size
        budget //= TRYING_SHARE
        if budget < self.row.size:
            return False
        self.spread(1)
        cdef bint joined = self.joins(previous)
        while budget > 0 and not joined:
            back += 1
            for at in range(self.row.prefix):
                probe = self.probes[at]
                if back <= probe.size and not joined:
                    joined = self.joins(self.index.postings[probe.first + probe.size - back].key)
                    budget -= self.row.size
                budget -= 1
                if budget <= 0:
                    break
        self.spread(0)
        return joined

    cdef bint joins(self, u32 other) noexcept nogil:
        if self.forest.sizes[self.forest.root(other)] < LARGE_GROUP:
            return False
        cdef Row row = self.index.rows[other]
        if not self.qualifies(self.added(0, &self.index.entries[row.start], row.size)):
            return False
        self.forest.unite(other, self.place)
        return True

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


cdef dispatched sweep(Prober self, i64* found) noexcept nogil:
    """`collect` from every earlier row, many at a time, when many of them have sums."""
    cdef i16[SWEPT_TOGETHER] flags
    cdef f32* sums = &self.sums[0]
    cdef const f32* rests = &self.index.rests[0]
    cdef const u32* boundaries = &self.index.boundaries[0]
    cdef i64 at, each, first = 0, probe = 0, count = 0, prefix = self.row.prefix
    cdef f32 norm, floor = self.floor
    cdef u64 reaching
    while first < self.place:
        # Boundaries ascend, so none of these rows' rests meets this row before that probe.
        while probe < prefix and self.entries[probe].key < boundaries[first]:
            probe += 1
        norm = self.norms[probe]
        for at in range(SWEPT_TOGETHER):
            flags[at] = -may_reach(sums[first + at], rests[first + at], norm, floor)
        for each in range(SWEPT_TOGETHER // 64):
            reaching = 0
            for at in range(4):
                reaching |= <u64> above16(flags + 64 * each + 16 * at, -1) << 16 * at
            reaching = ~reaching
            while reaching:
                at = first + 64 * each + lowest_bit(reaching)
                self.candidates[count], self.partials[count] = at, sums[at]
                count, reaching = count + 1, reaching & (reaching - 1)
        first += SWEPT_TOGETHER
    memset(sums, 0, self.place * sizeof(f32))
    found[0] = count
