"""One segment under one weighting: opens a query's lists there."""

cimport cython
from cpython.object cimport PyObject
from libc.math cimport fabs

from termspace._base._buffers cimport items_of
from termspace._base._intrinsics cimport any_f32, prefetch
from termspace._base._types cimport f32, f64, u8
from termspace.postings._dictionary cimport Address
from termspace.postings._layout cimport (
    BLOCK_BITS,
    LEVELS,
    SHORT,
    SHORT_BELOW,
    WINDOW_BITS,
    pieces_of,
)
from termspace.scoring._overlays cimport Overlay, Overlays
from termspace.scoring._query cimport Term
from termspace.scoring._weigher cimport weigh, weigh_rungs
from termspace.weighting._shapes cimport Damping, LocalWeights


@cython.final
cdef class SegmentScorer:
    def __init__(self, LiveLists live not None, u32 base):
        self.live, self.lists, self.base = live, <Lists?> live.lists, base

    def weigh_in_place(
        self, LocalWeights local not None, Damping damping, f64 stretch, x, f64 least_x, pieces,
        coded=None, longest=None,
    ):
        """Use the lists' own counts and levels. `pieces` are those of x, if it is unverified.

        If x holds codes, `coded` is their table and where each window's part of it starts. If it
        holds bytes, `longest` may be the documents for which that is too little, and their x.
        """
        self.held = local, x, pieces, coded, longest
        cdef Weigher* weigher = &self.weigher
        weigher.local, weigher.locals, weigher.damping = local.local, local.table, damping
        weigher.stretch, weigher.least_x, weigher.span = stretch, least_x, self.lists.span
        if x is not None:
            weigher.x_width = x.itemsize
            weigher.x = <const u8*> items_of(x, weigher.span, weigher.x_width)
            weigher.unverified = NULL if pieces is None else <PyObject*> pieces
        if longest is not None:
            weigher.long_count = len(longest[0])
            weigher.long_documents = <const u32*> items_of(longest[0], len(longest[0]), sizeof(u32))
            weigher.long_x = <const u32*> items_of(longest[1], len(longest[0]), sizeof(u32))
        if coded is not None:
            table, starts = coded
            weigher.x_table_size = len(table)
            weigher.x_table = <const f64*> items_of(table, len(table), sizeof(f64))
            weigher.x_table_starts = <const u32*> items_of(
                starts, pieces_of(weigher.span, WINDOW_BITS), sizeof(u32)
            )

    def boost(self, boosts, block_boosts, f64 most):
        """Multiply scores by `boosts`. The others are as in `Query`."""
        items_of(boosts, self.lists.span, sizeof(f32))
        items_of(block_boosts, pieces_of(self.lists.span, BLOCK_BITS), sizeof(f32))
        self.boosts, self.block_boosts, self.most_boost = boosts, block_boosts, most

    cdef int check(self, const u32[::1] documents) except -1:
        cdef u32 highest = 0
        cdef i64 at
        for at in range(documents.shape[0]):
            highest = max(highest, documents[at])
        if not documents.shape[0] or highest >= self.lists.span:
            raise ValueError("documents of this segment are needed")
        return 0

    cdef void prefetch_lists(self, const Entry* entries, i64 size, i64 number) noexcept nogil:
        cdef i64 at, line
        cdef const Address* address
        for at in range(size):
            address = &entries[at].addresses[number]
            for line in range(min(address.size // 64 + 2, 4) if address.df else 0):
                prefetch(<void*> (<size_t> &self.lists.data[0] + address.start + 64 * line))

    cdef i64 load(self, const Entry* entries, i64 size, i64 number, Query* query) except -1 nogil:
        """Fill in the terms that are here, in segment `number`. Returns their postings."""
        cdef i64 at, postings = 0
        cdef const Address* address
        cdef const Overlay* overlay
        cdef Term* term
        query.size, query.weigher, query.magnitude = 0, &self.weigher, 0
        query.base, query.span = self.base, self.lists.span
        query.boosts, query.most_boost = NULL, self.most_boost
        if self.most_boost:
            query.boosts, query.block_boosts = &self.boosts[0], &self.block_boosts[0]
        for at in range(size):
            address = &entries[at].addresses[number]
            if not address.df:
                continue
            term = &query.terms[query.size]
            self.lists.open(address, &term.list)
            term.weight, term.lowest = <f32> entries[at].value, 0
            if self.held is None:
                overlay = &(<Overlays> entries[at].overlays).each[number]
                term.list.weights, term.lowest = overlay.weights, overlay.lowest
                term.list.ladder, term.list.levels = overlay.ladder, overlay.levels
            if term.list.kind == SHORT:
                level_short_list(&self.weigher, term)
            else:
                weigh_rungs(&self.weigher, &term.list, term.highest)
            query.magnitude += fabs(term.weight) * <f64> max(term.highest[LEVELS - 1], -term.lowest)
            query.size += 1
            postings += address.df
        return postings


cdef int level_short_list(Weigher* weigher, Term* term) except -1 nogil:
    """Weigh it, and give it a ladder with even rungs up to its highest weight."""
    cdef u32[SHORT_BELOW] positions, documents
    cdef i64 at, first = 0, size = term.list.size, window = 0
    for at in range(size):
        while at >= term.list.windows[window + 1]:
            window += 1
        positions[at], documents[at] = at, window << WINDOW_BITS | term.list.lows[at]
    weigh(weigher, &term.list, positions, documents, size, term.short_weights)
    term.list.weights, term.list.levels = <any_f32*> term.short_weights, term.short_levels
    cdef f32 highest = 1e-30
    for at in range(size):
        highest = max(highest, term.short_weights[at])
    for at in range(LEVELS):
        term.highest[at] = highest / (LEVELS - 1) * at
    cdef f32 levels_per_unit = <f32> (LEVELS - 1) / highest, rungs
    cdef u8 level
    for at in range(size):
        rungs = max(term.short_weights[at], 0) * levels_per_unit
        level = (<int> rungs + 1 if rungs < LEVELS - 2 else LEVELS - 1) << 4
        first = first if documents[at] >> BLOCK_BITS == documents[first] >> BLOCK_BITS else at
        term.short_levels[at] = 0
        term.short_levels[first] = max(term.short_levels[first], level)
    return 0
