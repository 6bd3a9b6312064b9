"""Arithmetic on entries. Sums are taken in order, so that a batch changes no bit of them."""

import numpy as np

from libc.float cimport FLT_MAX
from libc.math cimport fabs, sqrt

from termspace._base._buffers cimport items_of, memory_of
from termspace._base._intrinsics cimport any_u64
from termspace._base._types cimport f64, i64, u16, u32, u64

cdef enum:
    SLOT_BITS = 17  # of a hash table that is at most half full
    LIMBS = 5
    LIMB_BITS = 30


def frequencies(all_starts, all_values):
    """Each run's size and sum."""
    cdef i64 runs = len(all_starts) - 1
    cdef const i64* starts = <const i64*> items_of(all_starts, runs + 1, 8)
    cdef const f64* values = <const f64*> items_of(all_values, starts[runs], 8)
    all_sizes, all_sums = np.empty(runs), np.empty(runs)
    cdef f64* sizes = <f64*> memory_of(all_sizes)
    cdef f64* sums = <f64*> memory_of(all_sums)
    cdef i64 run, at, lane, end
    cdef f64[4] totals  # so that each addition need not wait for the last
    with nogil:
        for run in range(runs):
            totals[:] = [0, 0, 0, 0]
            at, end = starts[run], starts[run + 1]
            while at + 4 <= end:
                for lane in range(4):
                    totals[lane] += values[at + lane]
                at += 4
            for lane in range(end - at):
                totals[0] += values[at + lane]
            sizes[run] = end - starts[run]
            sums[run] = totals[0] + totals[1] + totals[2] + totals[3]
    return all_sizes, all_sums


def run_norms(const i64[::1] starts, const f64[::1] values, int order):
    """For each entry, the L1 or L2 norm of its run."""
    all_norms = np.empty(values.shape[0])
    cdef f64[::1] norms = all_norms
    cdef i64 run, at
    cdef f64 total
    for run in range(starts.shape[0] - 1):
        total = 0
        for at in range(starts[run], starts[run + 1]):
            total += values[at] * values[at] if order == 2 else fabs(values[at])
        if order == 2:
            total = sqrt(total)
        for at in range(starts[run], starts[run + 1]):
            norms[at] = total
    return all_norms


def add_at(f64[::1] sums, const u32[::1] places, const f64[:] values):
    """np.add.at, for places that are known to be in range."""
    cdef i64 at
    with nogil:
        for at in range(places.shape[0]):
            sums[places[at]] += values[at]


def add_counts(f64[::1] counts, postings, some, f64 weight):
    """Add the weighted values of some of the postings to their counts."""
    cdef const i64[::1] starts = postings.starts, some_starts = some.starts
    cdef const u32[::1] documents = postings.documents, some_documents = some.documents
    cdef const f64[::1] values = some.values
    cdef i64 term, at, each
    with nogil:
        for term in range(starts.shape[0] - 1):
            at = starts[term]
            for each in range(some_starts[term], some_starts[term + 1]):
                while at < starts[term + 1] and documents[at] < some_documents[each]:
                    at += 1
                if at < starts[term + 1]:
                    counts[at] += weight * values[each]


def spread(const i64[::1] starts, const f64[::1] values, i64 first, i64 last):
    """For each of the entries first..last - 1, the value of its run."""
    all_spread = np.empty(last - first)
    cdef f64[::1] out = all_spread
    cdef i64 run, at
    for run in range(starts.shape[0] - 1):
        for at in range(max(starts[run], first), min(starts[run + 1], last)):
            out[at - first] = values[run]
    return all_spread


def all_fit_float32(values):
    cdef i64 at, unfit = 0, size = len(values)
    cdef const f64* items = <const f64*> items_of(values, size, 8)
    for at in range(size):
        unfit += not fabs(items[at]) <= FLT_MAX
    return not unfit


def number_distinct(const f64[::1] values, u16[::1] codes):
    """The distinct ones of at most 65,536 values, as first met. Each value's place is its code."""
    if not values.shape[0] == codes.shape[0] <= 1 << 16:
        raise ValueError("a code for each of at most 65,536 values is needed")
    all_distinct = np.empty(values.shape[0])
    cdef any_u64* distinct = <any_u64*> memory_of(all_distinct)
    cdef u32[::1] slots = np.zeros(1 << SLOT_BITS, np.uint32)  # a code plus 1
    cdef i64 at, slot, count = 0
    cdef u64 bits
    with nogil:
        for at in range(values.shape[0]):
            bits = (<const any_u64*> &values[at])[0]
            slot = bits * 0x9E3779B97F4A7C15ULL >> 64 - SLOT_BITS
            while slots[slot] and distinct[slots[slot] - 1] != bits:
                slot = (slot + 1) & ((1 << SLOT_BITS) - 1)
            if not slots[slot]:
                distinct[count] = bits
                slots[slot] = count = count + 1
            codes[at] = slots[slot] - 1
    return all_distinct[:count]


def fixed_point_sum(const f64[:] values):
    """The sum of values from 0 to 2^100, each rounded down to a whole number of 2^-60ths."""
    cdef u64[LIMBS] totals = [0, 0, 0, 0, 0]
    cdef i64 at, limb, whole
    cdef f64 rest
    with nogil:
        for at in range(values.shape[0]):
            rest = values[at] * (1.0 / (<i64> 1 << 2 * LIMB_BITS))
            for limb in range(LIMBS):
                whole = <i64> rest
                totals[limb] += whole
                rest = (rest - whole) * (1 << LIMB_BITS)
    total = 0
    for limb in range(LIMBS):
        total = (total << LIMB_BITS) + totals[limb]
    return total
