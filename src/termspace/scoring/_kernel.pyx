"""The compiled search: finds queries' terms, scores each segment in turn, and gives arrays."""

import numpy as np

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.object cimport PyObject
from cpython.sequence cimport PySequence_Fast_ITEMS
from libc.math cimport INFINITY, fabs
from libc.stdlib cimport calloc, free, malloc, realloc

from termspace._base._buffers cimport items_of, memory_of
from termspace._base._strings cimport Strings
from termspace._base._types cimport f32, f64, i64, u16, u32, u64
from termspace.postings._dictionary cimport Address
from termspace.postings._layout cimport BLOCK_BITS, WINDOW, pieces_of
from termspace.scoring._accumulator cimport Accumulator
from termspace.scoring._block_max_pruning cimport Pruner, can_prune, score_best
from termspace.scoring._costs cimport pruning_pays, sweeping_pays
from termspace.scoring._queries cimport Entry, Queries
from termspace.scoring._query cimport Query, Term, Work, check_magnitude
from termspace.scoring._segment cimport SegmentScorer
from termspace.scoring._term_at_a_time cimport Postings, score_all, score_chosen
from termspace.scoring._top cimport Top, drain, lowest_float32_from, reset

cdef enum:
    POSTINGS_BETWEEN_SIGNALS = 100_000_000
    CACHE_LINE = 64
    TOGETHER = 32
    KEPT_BYTES = 1 << 22  # of terms or keys; a workspace that has needed more is not used again

cdef struct Scratch:
    Pruner pruner
    Accumulator accumulator
    Postings postings

cdef struct Options:
    const u16* allowed
    f32 min_score
    int prune  # True or False to force the choice, or -1
    int sweep  # likewise


@cython.final
cdef class Workspace:
    """One thread's memory, kept from search to search. It is touched only as it is used."""

    cdef void* memory
    cdef Scratch* scratch  # in that memory, at the start of a cache line
    cdef Query query
    cdef Top top
    cdef i64 nbytes

    def __cinit__(self):
        self.memory = calloc(1, sizeof(Scratch) + CACHE_LINE)
        if not self.memory:
            raise MemoryError
        self.scratch = <Scratch*> ((<size_t> self.memory | (CACHE_LINE - 1)) + 1)

    def __dealloc__(self):
        free(self.memory)
        free(self.query.terms)

    cdef int prepare(self, i64 terms, i64 k) except -1:
        cdef i64 needed = terms * sizeof(Term) + (2 * k + 1) * sizeof(u64)
        cdef void* memory = self.query.terms
        if needed > self.nbytes:
            memory = realloc(memory, needed)
            if not memory:
                raise MemoryError
            self.nbytes = needed
        self.query.terms, self.query.work = <Term*> memory, Work(0, 0, 0, 0)
        self.top.keys = <u64*> (self.query.terms + terms)
        return 0


cdef list idle_workspaces = []
cdef object empty = np.empty
cdef object INT64 = np.dtype(np.int64), UINT32 = np.dtype(np.uint32), FLOAT32 = np.dtype(np.float32)


cdef Workspace take_workspace(i64 terms, i64 k):
    cdef Workspace workspace = idle_workspaces.pop() if idle_workspaces else Workspace()
    workspace.prepare(terms, k)
    return workspace


cdef give_back(Workspace workspace):
    """Not after an error, which may have left accumulators that are not 0."""
    if workspace.nbytes <= KEPT_BYTES:
        idle_workspaces.append(workspace)


@cython.final
cdef class Kernel:
    cdef list held
    cdef PyObject** segments  # SegmentScorers
    cdef i64 count, words
    cdef Strings shared_terms
    cdef const f64[::1] shared_df
    cdef const f32[::1] offsets
    cdef readonly f32[2] offset_range

    def __init__(self, list segments not None, offsets, shared_df):
        self.held, self.count = segments, len(segments)
        self.segments = PySequence_Fast_ITEMS(segments)
        for segment in segments:
            self.words += pieces_of((<SegmentScorer?> segment).lists.span, BLOCK_BITS)
        self.offsets = offsets if segments else None
        if self.offsets is not None:
            self.offset_range[0], self.offset_range[1] = offsets.min(), offsets.max()
        if shared_df is not None:
            self.shared_terms, self.shared_df = shared_df

    def look_up(self, Queries queries not None):
        """Find each term's lists and its df, and put the terms in the order of summing."""
        cdef i64 at, number, size = queries.starts[queries.count]
        cdef Entry* entry
        queries.addresses = <Address*> malloc((size * self.count + 1) * sizeof(Address))
        if not queries.addresses:
            raise MemoryError
        with nogil:
            for at in range(size):
                queries.entries[at].addresses = queries.addresses + at * self.count
            for number in range(self.count):
                look_up_in(<SegmentScorer> self.segments[number], number, queries.entries, size)
            for at in range(size if self.shared_terms is not None else 0):
                entry = &queries.entries[at]
                number = self.shared_terms._find(entry.text, entry.width, NULL)
                entry.df = self.shared_df[number] if number >= 0 else 0
            queries.put_in_order()

    def search(self, Queries queries not None, i64 k, allowed, f64 min_score, prune, sweep):
        """`prune` and `sweep` are True or False to force a choice, or None to leave it open."""
        cdef Options options = Options(NULL, lowest_float32_from(min_score), -1, -1)
        if allowed is not None and self.words:
            options.allowed = <const u16*> items_of(allowed, self.words, sizeof(u16))
        if prune is not None:
            options.prune = prune
        if sweep is not None:
            options.sweep = sweep
        all_starts = empty(queries.count + 1, INT64)
        return all_starts, *self.rank_all(queries, k, options, <i64*> memory_of(all_starts))

    def search_one(self, Queries query not None, i64 k):
        cdef i64[2] starts
        if query.count != 1:
            raise ValueError("one query is needed")
        return self.rank_all(query, k, Options(NULL, -INFINITY, -1, -1), starts)

    cdef tuple rank_all(self, Queries queries, i64 k, Options options, i64* starts):
        """Every query's documents and scores, end to end. Each one's start goes to `starts`."""
        cdef i64 number, room = 0, largest = 0
        for number in range(queries.count):
            room += self.most_hits(queries, number, k)
            largest = max(largest, self.most_hits(queries, number, k))
        all_documents, all_scores = empty(room, UINT32), empty(room, FLOAT32)
        cdef u32* documents = <u32*> memory_of(all_documents)
        cdef f32* scores = <f32*> memory_of(all_scores)
        cdef Workspace workspace = take_workspace(queries.longest, largest)
        cdef i64 end = 0, postings = 0
        starts[0] = 0
        with nogil:
            self.prefetch_next(queries, -1, self.count)
            for number in range(queries.count):
                workspace.top.k = self.most_hits(queries, number, k)
                if workspace.top.k:
                    postings += self.rank(queries, number, options, workspace)
                    end += drain(&workspace.top, &documents[end], &scores[end])
                starts[number + 1] = end
                if postings > POSTINGS_BETWEEN_SIGNALS:
                    postings = 0
                    with gil:
                        PyErr_CheckSignals()
        queries.work = workspace.query.work
        give_back(workspace)
        if end < room:
            return all_documents[:end].copy(), all_scores[:end].copy()
        return all_documents, all_scores

    cdef i64 most_hits(self, Queries queries, i64 number, i64 k) noexcept nogil:
        cdef i64 at, postings = 0
        for at in range(queries.starts[number], queries.starts[number + 1]):
            postings += <i64> queries.entries[at].df
        return min(k, postings)

    cdef i64 rank(
        self, Queries queries, i64 number, Options options, Workspace workspace
    ) except -1 nogil:
        """Fill the workspace's top k for one query. Returns how many postings its terms have."""
        cdef Query* query = &workspace.query
        cdef Scratch* scratch = workspace.scratch
        cdef Top* top = &workspace.top
        cdef i64 segment, postings, total = 0
        cdef bint sweep
        reset(top, options.min_score)
        query.is_filtered = options.allowed != NULL
        for segment in range(self.count):
            self.prefetch_next(queries, number, segment)
            postings = self.load(queries, number, segment, query)
            query.allowed = (<SegmentScorer> self.segments[segment]).live.live
            if query.is_filtered:
                query.allowed = options.allowed
                options.allowed += pieces_of(query.span, BLOCK_BITS)
            if not postings:
                continue
            if options.prune and can_prune(query) and (
                options.prune > 0 or pruning_pays(postings, query.span, top.k)
            ):
                # Earlier segments have raised the threshold, as more documents here would.
                sweep = sweeping_pays(query.size, <i64> query.base + query.span, top.k)
                score_best(
                    query, &scratch.pruner, top, sweep if options.sweep < 0 else options.sweep
                )
            else:
                score_all(query, &scratch.accumulator, &scratch.postings, top)
            total += postings
        return total

    cdef void prefetch_next(self, Queries queries, i64 number, i64 segment) noexcept nogil:
        """The lists that come after these: in the next segment, or else of the next query."""
        segment += 1
        if segment >= self.count:
            number, segment = number + 1, 0
        if number < queries.count and self.count:
            (<SegmentScorer> self.segments[segment]).prefetch_lists(
                queries.entries + queries.starts[number],
                queries.starts[number + 1] - queries.starts[number],
                segment,
            )

    cdef i64 load(self, Queries queries, i64 number, i64 segment, Query* query) except -1 nogil:
        cdef const Entry* entries = queries.entries + queries.starts[number]
        cdef i64 at, size = queries.starts[number + 1] - queries.starts[number]
        cdef PyObject* scorer = self.segments[segment]
        cdef i64 postings = (<SegmentScorer> scorer).load(entries, size, segment, query)
        cdef f64 low = 0, high = 0
        query.offsets, query.offset_weight = NULL, 0
        if self.offsets is not None:
            query.offsets, query.offset_weight = &self.offsets[query.base], queries.tallied_weight
            for at in range(size):
                query.offset_weight += <f32> entries[at].value
            low = <f64> query.offset_weight * self.offset_range[0]
            high = <f64> query.offset_weight * self.offset_range[1]
        query.magnitude += max(fabs(low), fabs(high))
        check_magnitude(query.magnitude * max(query.most_boost, 1) + fabs(query.offset_weight))
        query.most_offset = max(low, high)
        return postings

    def score(self, Queries queries not None, i64 segment, const u32[::1] documents):
        """One query's scores of some documents of one segment, by their numbers there."""
        cdef i64 at = 0, size = documents.shape[0]
        cdef SegmentScorer scorer = self.held[segment]
        scorer.check(documents)
        if queries.count != 1:
            raise ValueError("one query is needed")
        result = np.zeros(size, FLOAT32)
        cdef f32[::1] scores = result
        cdef Workspace workspace = take_workspace(queries.longest, 0)
        with nogil:
            self.load(queries, 0, segment, &workspace.query)
            while at < size:
                score_chosen(
                    &workspace.query, &documents[at], min(size - at, <i64> WINDOW),
                    &workspace.scratch.postings, &scores[at],
                )
                at += WINDOW
        give_back(workspace)
        return result


cdef int look_up_in(SegmentScorer segment, i64 number, Entry* entries, i64 size) except -1 nogil:
    """Several terms take each step together, so that their cache misses overlap."""
    cdef i64[TOGETHER] pages
    cdef i64 at, some
    cdef Address* address
    while size:
        some = min(size, <i64> TOGETHER)
        for at in range(some):
            pages[at] = segment.lists.dictionary.page_of(entries[at].text, entries[at].width)
        for at in range(some):
            segment.lists.dictionary.prefetch_page(pages[at])
        for at in range(some):
            address = &entries[at].addresses[number]
            segment.lists.dictionary.find_on(
                pages[at], entries[at].text, entries[at].width, address
            )
            entries[at].df += segment.live.live_df(address)
        entries, size = entries + some, size - some
    return 0
