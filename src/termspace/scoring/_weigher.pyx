"""Documents' weights from their counts, worked out only for the postings that a search needs."""

from libc.float cimport FLT_MAX

from termspace._base._intrinsics cimport any_u32, dispatched
from termspace._base._search cimport count_below
from termspace._base._types cimport i32, u16
from termspace.postings._cursor cimport escaped_count
from termspace.postings._gathering cimport STRIDE, gather_as
from termspace.postings._layout cimport LEVELS, WINDOW_BITS, rung
from termspace.storage._pieces cimport Pieces, require
from termspace.weighting._shapes cimport divisor, local_weight, saturated

cdef enum:
    VERIFY_ALL_FROM = 32  # once 1 document in so many has been asked for


cdef int weigh(
    Weigher* weigher, const List* list, const u32* positions, const u32* documents, i64 size,
    f32* weights,
) except -1 nogil:
    """The weights of the postings at these positions, which are those of these documents."""
    cdef f64[STRIDE] by
    cdef i64 at, some
    if list.weights:
        for at in range(size):
            weights[at] = list.weights[positions[at]]
        return 0
    if weigher.weigh_otherwise:
        return weigher.weigh_otherwise(weigher.owner, list, positions, documents, size, weights)
    at = 0
    while at < size:
        some = min(size - at, <i64> STRIDE)
        find_divisors(weigher, documents + at, some, by)
        weigh_counts(weigher, list, positions + at, by, some, weights + at)
        at += STRIDE
    return 0


cdef int weigh_holders(
    Weigher* weigher, const List* list, const u32* positions, const u32* holders, i64 size,
    const u32* documents, const f64* divisors, f32* weights,
) except -1 nogil:
    """The same for some holders among documents whose divisors have been found already."""
    cdef u32[STRIDE] held
    cdef f64[STRIDE] by
    cdef i64 at, some
    while size:
        some = min(size, <i64> STRIDE)
        if list.weights or weigher.weigh_otherwise:
            for at in range(some):
                held[at] = documents[holders[at]]
            weigh(weigher, list, positions, held, some, weights)
        else:
            for at in range(some):
                by[at] = divisors[holders[at]]
            weigh_counts(weigher, list, positions, by, some, weights)
        positions, holders, weights = positions + some, holders + some, weights + some
        size -= some
    return 0


cdef int weigh_given(
    Weigher* weigher, const f64* counts, const u32* documents, i64 size, f32* weights
) except -1 nogil:
    """The same for counts that are in no list, such as a phrase's."""
    cdef f64[STRIDE] local, by
    cdef i64 at, some, first = 0
    while first < size:
        some = min(size - first, <i64> STRIDE)
        for at in range(some):
            local[at] = local_of(weigher, counts[first + at])
        find_divisors(weigher, documents + first, some, by)
        damp(weigher, local, by, some, weights + first)
        first += STRIDE
    return 0


cdef inline f64 local_of(const Weigher* weigher, f64 count) noexcept nogil:
    if 1 <= count <= 256:
        return weigher.locals[<int> count - 1]
    return local_weight(weigher.local, count)


cdef int find_divisors(Weigher* weigher, const u32* documents, i64 size, f64* by) except -1 nogil:
    """Each document's D, from its measure."""
    cdef i64 at = 0
    if weigher.unverified:
        verify(weigher, documents, size)
    while weigher.x and at < size:
        read_divisors(weigher, documents + at, min(size - at, <i64> STRIDE), by + at)
        at += STRIDE
    return 0


cdef int verify(Weigher* weigher, const u32* documents, i64 size) except -1 nogil:
    """The first queries need little of x, and should not wait for all its checksums."""
    cdef PyObject* pieces = weigher.unverified
    cdef i64 at, width = weigher.x_width
    weigher.verified_singly += size
    if pieces and weigher.verified_singly * VERIFY_ALL_FROM > weigher.span:
        require(<Pieces> pieces, weigher.x, weigher.span * width)
        require(<Pieces> pieces, weigher.x_table, weigher.x_table_size * sizeof(f64))
        weigher.unverified = NULL
    elif pieces:
        for at in range(size):
            require(<Pieces> pieces, weigher.x + documents[at] * width, width)
            if weigher.x_table:
                require(<Pieces> pieces, table_entry(weigher, documents[at]), sizeof(f64))
    return 0


cdef inline const f64* table_entry(const Weigher* weigher, u32 document) noexcept nogil:
    cdef i64 start = weigher.x_table_starts[document >> WINDOW_BITS]
    return weigher.x_table + min(
        start + (<const u16*> weigher.x)[document], weigher.x_table_size - 1  # if forged
    )


cdef inline void gather_bytes(
    const Weigher* weigher, const u32* documents, i64 size, f64* x
) noexcept nogil:
    """255 stands for a length that is among the long ones."""
    cdef const any_u32* listed = <const any_u32*> weigher.long_documents
    cdef i32[STRIDE] gathered, long_ones
    cdef i64 at, place
    for at in range(size):
        gathered[at] = weigher.x[documents[at]]
    for at in range(size):
        x[at] = gathered[at]
    for at in range(list_equal(gathered, size, 255, long_ones) if weigher.long_count else 0):
        # Leaving out the last keeps a forged document within the arrays.
        place = count_below(listed, weigher.long_count - 1, documents[long_ones[at]], 1)
        x[long_ones[at]] = weigher.long_x[place]


cdef inline i64 list_equal(const i32* values, i64 size, i32 wanted, i32* places) noexcept nogil:
    """Where a rare value is. With no branch on each, the searches that follow can overlap."""
    cdef i64 at
    cdef i32 count = 0, found = 0
    for at in range(size):
        count += values[at] == wanted
    for at in range(size if count else 0):
        places[found] = at
        found += values[at] == wanted
    return count


cdef dispatched read_divisors(
    const Weigher* weigher, const u32* documents, i64 size, f64* x
) noexcept nogil:
    cdef Damping damping = weigher.damping
    cdef i64 at
    if weigher.x_table:
        for at in range(size):
            x[at] = table_entry(weigher, documents[at])[0]
    elif weigher.x_width == 2:
        gather_as(<const u16*> weigher.x, documents, size, x)
    elif weigher.x_width == 8:
        gather_as(<const f64*> weigher.x, documents, size, x)
    elif weigher.x_width == 1:
        gather_bytes(weigher, documents, size, x)
    else:
        gather_as(<const u32*> weigher.x, documents, size, x)
    if weigher.x_table or weigher.x_width == 8:
        for at in range(size):
            x[at] = x[at] if x[at] > weigher.least_x else weigher.least_x  # if forged, even NaN
    for at in range(size):
        x[at] = divisor(damping, x[at])


cdef dispatched weigh_counts(
    const Weigher* weigher, const List* list, const u32* positions, const f64* by, i64 size,
    f32* weights,
) noexcept nogil:
    cdef f64[STRIDE] local
    cdef i64 at
    cdef i32[STRIDE] stored, escapes
    cdef i32 escaped = list.escaped
    cdef const u8* counts = list.counts
    cdef f64 count
    # As `stored_count` does, but only the loads are left to scalar code.
    if list.count_width == 8:
        for at in range(size):
            stored[at] = counts[positions[at]]
    else:
        for at in range(size):
            stored[at] = counts[positions[at] >> 1]
        for at in range(size):
            stored[at] >>= (positions[at] & 1) * 4
    for at in range(size):
        stored[at] &= escaped
    if weigher.local.letter == c"n":
        for at in range(size):
            local[at] = stored[at] + 1
    else:
        for at in range(size):
            local[at] = weigher.locals[stored[at]]
    for at in range(list_equal(stored, size, escaped, escapes)):
        count = escaped_count(list, positions[escapes[at]])
        local[escapes[at]] = local_of(weigher, count)
    damp(weigher, local, by, size, weights)


cdef inline void damp(
    const Weigher* weigher, const f64* local, const f64* by, i64 size, f32* weights
) noexcept nogil:
    """Local weights to final ones."""
    cdef Damping damping = weigher.damping
    cdef i64 at
    if not weigher.x:
        for at in range(size):
            weights[at] = <f32> local[at]
    elif damping.saturates:
        for at in range(size):
            weights[at] = <f32> saturated(damping, local[at], by[at])
    else:
        for at in range(size):
            weights[at] = <f32> (local[at] / by[at])


cdef void weigh_rungs(const Weigher* weigher, const List* list, f32* weights) noexcept nogil:
    """The highest weight at each level. A rung bounds local / D, with which a weight rises."""
    cdef int level
    cdef f64[LEVELS] heights
    for level in range(LEVELS):
        heights[level] = min(rung(list, level), FLT_MAX) if level else 0
    if not list.weights:
        for level in range(LEVELS):
            heights[level] = heights[level] * weigher.stretch + 1e-300
        for level in range(LEVELS if weigher.damping.saturates else 0):
            heights[level] = saturated(weigher.damping, heights[level], 1)
    for level in range(LEVELS):
        weights[level] = <f32> heights[level]
