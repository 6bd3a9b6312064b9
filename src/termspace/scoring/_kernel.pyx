"""The compiled search: takes weighed queries, picks a way to score each, and gives arrays."""

import numpy as np

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree, PyMem_RawMalloc
from libc.float cimport FLT_MAX
from libc.math cimport INFINITY, fabs, nextafterf

from termspace._base._buffers cimport memory_of
from termspace._base._types cimport f32, f64, i64, u16, u32, u64
from termspace.scoring._exhaustive cimport Accumulator, clear, score_all, score_one
from termspace.scoring._pruned cimport Pruner, score_best
from termspace.scoring._queries cimport Queries
from termspace.scoring._query cimport Cursor, Query
from termspace.scoring._term cimport BLOCK, Term
from termspace.scoring._top cimport Top, drain, reset

cdef enum:
    POSTINGS_BETWEEN_SIGNALS = 100_000_000


@cython.final
cdef class Workspace:
    """One thread's scratch memory, kept from search to search."""

    cdef Accumulator* accumulator
    cdef Pruner* pruner

    def __cinit__(self):
        self.accumulator = <Accumulator*> PyMem_RawMalloc(sizeof(Accumulator))
        self.pruner = <Pruner*> PyMem_RawCalloc(1, sizeof(Pruner))
        if not self.accumulator or not self.pruner:
            raise MemoryError
        clear(self.accumulator)

    def __dealloc__(self):
        PyMem_RawFree(self.accumulator)
        PyMem_RawFree(self.pruner)


cdef list idle_workspaces = []
cdef object empty = np.empty
cdef object INT64 = np.dtype(np.int64), UINT32 = np.dtype(np.uint32), FLOAT32 = np.dtype(np.float32)


@cython.final
cdef class Job:
    """A batch of queries, copied out of Python's objects so that the GIL can go."""

    cdef Queries owner  # of the terms
    cdef Query* queries
    cdef Cursor* cursors
    cdef i64* postings  # of each query
    cdef Top top

    def __dealloc__(self):
        PyMem_RawFree(self.queries)
        PyMem_RawFree(self.top.keys)


@cython.final
cdef class Kernel:
    cdef i64 span
    cdef const f32[::1] offsets
    cdef const f32* first_offset
    cdef f32[2] offset_range

    def __init__(self, i64 span, offsets):
        self.span = span
        if offsets is not None and span:
            self.offsets = offsets
            self.first_offset = &self.offsets[0]
            self.offset_range[0], self.offset_range[1] = offsets.min(), offsets.max()

    cdef Job load(self, Queries queries, const u16* allowed):
        cdef Job job = Job.__new__(Job)
        cdef i64 number, entry, count = queries.count
        job.owner = queries
        job.queries = <Query*> PyMem_RawCalloc(
            1, count * (sizeof(Query) + sizeof(i64)) + (queries.starts[count] + 1) * sizeof(Cursor)
        )
        if not job.queries:
            raise MemoryError
        job.postings = <i64*> (job.queries + count)
        job.cursors = <Cursor*> (job.postings + count)
        cdef Query* query
        cdef Cursor* cursor
        cdef f64 magnitude
        for number in range(count):
            query, magnitude = &job.queries[number], 0
            query.terms, query.span = job.cursors + queries.starts[number], self.span
            query.allowed, query.offsets = allowed, self.first_offset
            for entry in range(queries.starts[number], queries.starts[number + 1]):
                cursor = &query.terms[query.size]
                cursor.postings = (<Term> queries.entries[entry].term).postings
                cursor.weight = <f32> queries.entries[entry].value
                query.offset_weight += cursor.weight if self.first_offset else 0
                query.size += cursor.postings.size > 0  # other shards may hold them all
                job.postings[number] += cursor.postings.size
                magnitude += fabs(cursor.weight) * (
                    <f64> max(cursor.postings.highest, -cursor.postings.lowest)
                    + max(self.offset_range[1], -self.offset_range[0])
                )
            if not magnitude + fabs(query.offset_weight) < FLT_MAX / 4:
                raise ValueError("the weights are so large that a score could overflow float32")
        return job

    def score(self, Queries queries not None, const u32[::1] documents):
        cdef Job job = self.load(queries, NULL)
        all_scores = np.empty(documents.shape[0], np.float32)
        cdef f32[::1] scores = all_scores
        cdef i64 at
        if queries.count != 1 or np.max(documents, initial=0) >= max(self.span, not len(documents)):
            raise ValueError("one query and documents of this index are needed")
        with nogil:
            for at in range(documents.shape[0]):
                scores[at] = score_one(job.queries, documents[at])
        return all_scores

    def search(self, Queries queries not None, i64 k, const u16[::1] allowed, f64 min_score, prune):
        """`prune` is True or False to force the choice, and None to leave it to the kernel."""
        if allowed is not None and allowed.shape[0] * BLOCK <= self.span:
            raise ValueError("there are too few flags for the documents")
        cdef const u16* flags = NULL
        if allowed is not None:
            flags = &allowed[0]
        cdef Job job = self.load(queries, flags)
        cdef i64 number, room = 0, largest = 0
        for number in range(queries.count):
            room += min(k, job.postings[number])
            largest = max(largest, min(k, job.postings[number]))
        job.top.keys = <u64*> PyMem_RawMalloc((2 * largest + 1) * sizeof(u64))
        if not job.top.keys:
            raise MemoryError
        all_starts = empty(queries.count + 1, INT64)
        all_documents, all_scores = empty(room, UINT32), empty(room, FLOAT32)
        cdef i64* starts = <i64*> memory_of(all_starts)
        cdef u32* documents = <u32*> memory_of(all_documents)
        cdef f32* scores = <f32*> memory_of(all_scores)
        cdef f32 least = lowest_float32_from(min_score)
        cdef int forced = -1 if prune is None else prune
        cdef Workspace workspace = idle_workspaces.pop() if idle_workspaces else Workspace()
        cdef i64 end = 0, work = 0
        starts[0] = 0
        with nogil:
            for number in range(queries.count):
                job.top.k = min(k, job.postings[number])
                if job.top.k:
                    self.rank(job, number, least, forced, workspace)
                    end += drain(&job.top, &documents[end], &scores[end])
                starts[number + 1] = end
                work += job.postings[number]
                if work > POSTINGS_BETWEEN_SIGNALS:
                    work = 0
                    with gil:
                        PyErr_CheckSignals()
        idle_workspaces.append(workspace)
        if end < room:
            return all_starts, all_documents[:end].copy(), all_scores[:end].copy()
        return all_starts, all_documents, all_scores

    cdef void rank(
        self, Job job, i64 number, f32 least, int forced, Workspace workspace
    ) noexcept nogil:
        cdef Query* query = &job.queries[number]
        # Bounding every block costs about as much as scoring this many postings.
        cdef i64 break_even = 2000 + self.span // 1000 + 8 * job.top.k
        if forced == 1 or (forced < 0 and job.postings[number] > break_even):
            reset(&job.top, least)
            query.may_give_up = forced < 0
            if score_best(query, self.offset_range, workspace.pruner, &job.top):
                return
            least = job.top.threshold
        reset(&job.top, least)
        score_all(query, workspace.accumulator, &job.top)


cdef f32 lowest_float32_from(f64 value) noexcept:
    if fabs(value) > FLT_MAX:
        return INFINITY if value > 0 else -INFINITY
    cdef f32 nearest = <f32> value
    return (nearest if nearest >= value else nextafterf(nearest, INFINITY)) + <f32> 0
