"""Other field weights than the index's own, searched in a segment's own lists.

A saved count is the sum over the fields of `weight x count`. In most postings it all comes from
the largest field, or from fields whose weights stay: the *rest*. Their new counts follow from the
saved ones, and their levels need only be stretched. The other postings are found from the smaller
fields' lists at a term's first search, and weighed into its *patch*, with their levels raised.

So if titles hold a tenth of the postings, a new weight for them prepares a tenth of each term.
"""

cimport cython
from libc.float cimport FLT_MAX
from libc.math cimport pow
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy, memset

from termspace._base._buffers cimport items_of
from termspace._base._growable cimport Buffer, reserve
from termspace._base._intrinsics cimport any_u16, any_u32, count_bits, dispatched
from termspace._base._types cimport f32, f64, i64, u8, u16, u32, u64
from termspace.postings._cursor cimport OVERRUN, count_at, find_documents
from termspace.postings._dictionary cimport Address
from termspace.postings._layout cimport (
    BLOCK_BITS,
    LEVELS,
    SHORT,
    WINDOW_BITS,
    List,
    has_block_levels,
    level_byte,
    level_bytes,
    level_shift,
    pieces_of,
    rung,
)
from termspace.postings._lists cimport Lists
from termspace.query._bitmaps cimport holds, read_list
from termspace.scoring._overlays cimport Overlay, Overlays
from termspace.scoring._segment cimport SegmentScorer
from termspace.weighting._shapes cimport Damping, LocalWeights, damped, divisor, local_weight

cdef enum:
    STRIDE = 256
    MOST_FIELDS = 16
    KEPT_RUNGS = 10
    OVERHEAD = 256  # the objects that hold a term's patches in the cache

MAX_FIELDS = MOST_FIELDS

# When a patch rises above its ladder, the old levels move down to these to make room.
cdef u8[LEVELS] SQUEEZED = [0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 7, 8, 9, 10]

ctypedef fused measure:
    u8
    u16
    u32
    f64

cdef struct Patch:
    u16[LEVELS] ladder  # first, so that a list's ladder leads to its patch
    u64* marks  # a bit for each of the list's postings that is here, or NULL if none is
    u32* ranks  # the marks before each 64
    f32* weights

cdef struct Lengths:
    const void* values
    int width
    f64 saved_weight, weight

# One addend of the new count. Without lists it is the rest.
cdef struct Addend:
    void* lists
    f64 saved_weight, weight

# A posting of one of the addends' lists.
cdef struct Found:
    u32 position  # in the segment's own list
    u32 document
    f64 count

cdef struct Patched:
    u32 position, document
    f64 rest, count


@cython.final
cdef class FieldWeigher:
    """One segment under one shape and one set of weights."""

    cdef Lists lists
    cdef LocalWeights local
    cdef Damping damping
    cdef Lengths[MOST_FIELDS] lengths
    cdef Addend[MOST_FIELDS + 1] addends
    cdef Addend rest
    cdef int fields, size
    cdef f64[256] locals  # of the rest, by the saved count
    cdef public f64 stretch  # of the heights of postings that are in no patch
    cdef list held

    def __init__(
        self, SegmentScorer scorer not None, LocalWeights local not None, Damping damping,
        list lengths, list addends,
    ):
        """Take over the scorer's weighing. Each length and addend comes with both weights."""
        self.lists, self.local, self.damping = scorer.lists, local, damping
        self.held, self.fields, self.size = [lengths, addends], len(lengths), len(addends)
        if not 0 < self.fields <= MOST_FIELDS or self.size > MOST_FIELDS + 1:
            raise ValueError("too many fields")
        cdef int at
        cdef Lists lists
        for at, (values, saved, weight) in enumerate(lengths):
            self.lengths[at] = Lengths(
                items_of(values, self.lists.span, values.itemsize), values.itemsize, saved, weight
            )
        for at, (lists, saved, weight) in enumerate(addends):
            self.addends[at] = Addend(NULL, saved, weight)
            if lists is None:
                self.rest = self.addends[at]
            else:
                self.addends[at].lists = <void*> lists
        for at in range(256):
            self.locals[at] = self.local_of_rest(at + 1)
        scorer.weigher.damping, scorer.weigher.stretch = damping, 1
        scorer.weigher.weigh_otherwise, scorer.weigher.owner = weigh, <void*> self

    cdef inline f64 local_of(self, f64 count) noexcept nogil:
        return local_weight(self.local.local, count) if count > 0 else 0

    cdef inline f64 local_of_rest(self, f64 saved) noexcept nogil:
        return self.local_of(self.rest.weight * (saved / self.rest.saved_weight))

    cdef void measure(self, const u32* documents, i64 size, bint as_saved, f64* x) noexcept nogil:
        cdef int at
        memset(x, 0, size * sizeof(f64))
        for at in range(self.fields):
            add_lengths(&self.lengths[at], as_saved, documents, size, x)

    def most_shrinking(self, f64 a, f64 b):
        """The highest ratio of `a + b x` under the saved weights to a document's new divisor."""
        cdef u32[STRIDE] documents
        cdef f64[STRIDE] old, new, most
        cdef i64 at, size, first = 0
        memset(most, 0, sizeof(most))
        with nogil:
            while first < self.lists.span:
                size = min(self.lists.span - first, <i64> STRIDE)
                for at in range(size):
                    documents[at] = first + at
                self.measure(documents, size, True, old)
                self.measure(documents, size, False, new)
                for at in range(size):
                    old[at] = (a + b * old[at]) * (new[at] > 0) / divisor(self.damping, new[at])
                    most[at] = max(most[at], old[at])
                first += STRIDE
        return max([most[at] for at in range(STRIDE)])


cdef inline void add_each(
    const measure* lengths, f64 weight, const u32* documents, i64 size, f64* x
) noexcept nogil:
    cdef i64 at
    for at in range(size):
        x[at] += weight * lengths[documents[at]]


cdef inline void add_lengths(
    const Lengths* lengths, bint as_saved, const u32* documents, i64 size, f64* x
) noexcept nogil:
    cdef f64 weight = lengths.saved_weight if as_saved else lengths.weight
    if not weight:
        return
    if lengths.width == 1:
        add_each(<const u8*> lengths.values, weight, documents, size, x)
    elif lengths.width == 2:
        add_each(<const u16*> lengths.values, weight, documents, size, x)
    elif lengths.width == 4:
        add_each(<const u32*> lengths.values, weight, documents, size, x)
    else:
        add_each(<const f64*> lengths.values, weight, documents, size, x)


# Searching


cdef int weigh(
    void* owner, const List* list, const u32* positions, const u32* documents, i64 size,
    f32* weights,
) except -1 nogil:
    """In place of `_weigher.weigh`."""
    cdef i64 at = 0
    while at < size:
        weigh_some(
            <FieldWeigher> owner, list, positions + at, documents + at,
            min(size - at, <i64> STRIDE), weights + at,
        )
        at += STRIDE
    return 0


cdef dispatched weigh_some(
    FieldWeigher self, const List* list, const u32* positions, const u32* documents, i64 size,
    f32* weights,
) noexcept nogil:
    cdef const Patch* patch = <const Patch*> list.ladder
    cdef f64[STRIDE] local, x
    cdef u16[STRIDE] marked
    cdef Damping damping = self.damping
    cdef f64 count
    cdef i64 at, found = 0
    if self.rest.weight:
        self.measure(documents, size, False, x)
        for at in range(size):
            count = count_at(list, positions[at])
            local[at] = self.locals[<int> count - 1] if count <= 256 else self.local_of_rest(count)
        for at in range(size):
            weights[at] = <f32> damped(damping, local[at], x[at])
    else:
        memset(weights, 0, size * sizeof(f32))
    for at in range(size if patch.marks else 0):
        marked[found] = at
        found += holds(patch.marks, positions[at])
    for at in range(found):
        weights[marked[at]] = patch.weights[rank_of(patch, positions[marked[at]])]


cdef inline u32 rank_of(const Patch* patch, u32 position) noexcept nogil:
    cdef u64 before = patch.marks[position >> 6] & ((<u64> 1 << (position & 63)) - 1)
    return patch.ranks[position >> 6] + count_bits(before)


# Patching


def make_patches(list weighers, list names):
    """Each term's, as overlays that have levels but no weights."""
    cdef Patcher patcher = Patcher()
    return {name: patcher.overlays_of(weighers, name) for name in names}


@cython.final
cdef class Patcher:
    """Memory for making patches."""

    cdef Buffer lists, documents, found, patched

    def __dealloc__(self):
        free(self.lists.data)
        free(self.documents.data)
        free(self.found.data)
        free(self.patched.data)

    cdef Overlays overlays_of(self, list weighers, str name):
        cdef bytes text = name.encode("utf-8", "surrogatepass")
        cdef Overlays overlays = Overlays.__new__(Overlays)
        cdef FieldWeigher weigher
        cdef i64 number, count = len(weighers), width = MOST_FIELDS + 2
        cdef List* lists = <List*> reserve(&self.lists, count * width * sizeof(List))
        overlays.nbytes = count * sizeof(Overlay)
        for number, weigher in enumerate(weighers):
            overlays.nbytes += open_lists(weigher, text, lists + number * width)
        overlays.each = <Overlay*> calloc(overlays.nbytes, 1)
        if not overlays.each:
            raise MemoryError
        cdef u8* room = <u8*> (overlays.each + count)
        for number, weigher in enumerate(weighers):
            if lists.size:
                with nogil:
                    self.fill(weigher, lists, room, &overlays.each[number])
                room += bytes_for(lists, most_patched(weigher, lists))
            lists += width
        overlays.nbytes += OVERHEAD + len(name)
        return overlays

    cdef int fill(
        self, FieldWeigher weigher, const List* lists, u8* room, Overlay* overlay
    ) except -1 nogil:
        """`lists` are the segment's own, and then one for each addend."""
        cdef Patch* patch = <Patch*> room
        cdef i64 size = most_patched(weigher, lists), words = pieces_of(lists.size, 6)
        cdef Patched* patched = <Patched*> reserve(&self.patched, size * sizeof(Patched))
        cdef f64 highest = 0
        overlay.ladder, overlay.levels = <any_u16*> patch.ladder, lists.levels
        if size:
            patch.marks = <u64*> (patch + 1)
            patch.ranks = <u32*> (patch.marks + words)
            patch.weights = <f32*> (patch.ranks + words)
            overlay.levels = <u8*> (patch.weights + size)
            size = self.count(weigher, lists, patch, patched)
            highest = weigh_patched(weigher, patched, size, patch.weights)
        elif not weigher.rest.weight:
            overlay.levels = <u8*> (patch + 1)
        if lists.kind != SHORT:
            set_ladder(weigher, lists, highest, patch.ladder, overlay.levels)
            raise_levels(lists, patched, size, patch.ladder, overlay.levels)
        return 0

    cdef i64 count(
        self, FieldWeigher weigher, const List* lists, Patch* patch, Patched* patched
    ) except -1 nogil:
        """Mark the postings that the addends' lists have, and give each its new count."""
        cdef i64[MOST_FIELDS + 2] starts
        cdef i64 at, number, size = 0
        cdef Addend addend
        cdef Patched* each
        self.found.size = starts[0] = 0
        for number in range(weigher.size):
            starts[number + 1] = starts[number] + self.find(lists, lists + number + 1)
        cdef const Found* found = <const Found*> self.found.data
        for at in range(starts[weigher.size]):
            patch.marks[found[at].position >> 6] |= <u64> 1 << (found[at].position & 63)
        for at in range(pieces_of(lists.size, 6)):
            patch.ranks[at] = size
            size += count_bits(patch.marks[at])
        for at in range(starts[weigher.size]):
            patched[rank_of(patch, found[at].position)] = Patched(
                found[at].position, found[at].document, count_at(lists, found[at].position), 0
            )
        for number in range(weigher.size):
            for at in range(starts[number], starts[number + 1]):
                each = &patched[rank_of(patch, found[at].position)]
                each.rest -= weigher.addends[number].saved_weight * found[at].count
        for number in range(weigher.size):
            addend = weigher.addends[number]
            for at in range(starts[number], starts[number + 1]):
                patched[rank_of(patch, found[at].position)].count += addend.weight * found[at].count
            for at in range(0 if addend.lists else size):
                patched[at].count += addend.weight * (patched[at].rest / addend.saved_weight)
        return size

    cdef i64 find(self, const List* own, const List* field) except -1 nogil:
        """Append a field's postings to those found."""
        cdef i64 at, room = field.size + OVERRUN
        if not field.size:
            return 0
        cdef u32* documents = <u32*> reserve(&self.documents, 3 * room * sizeof(u32))
        cdef u32* holders = documents + room
        cdef u32* positions = holders + room
        read_list(field, documents)
        cdef i64 size = find_documents(own, documents, field.size, holders, positions)
        cdef Found* found = <Found*> reserve(&self.found, size * sizeof(Found))
        for at in range(size):
            found[at] = Found(positions[at], documents[holders[at]], count_at(field, holders[at]))
        self.found.size += size * sizeof(Found)
        return size


cdef i64 open_lists(FieldWeigher weigher, bytes text, List* lists) except -1:
    """Returns the bytes that the term's patch may need."""
    cdef i64 at
    if not open_list(weigher.lists, text, lists):
        return 0
    for at in range(weigher.size):
        lists[at + 1].size = 0
        if weigher.addends[at].lists:
            open_list(<Lists> weigher.addends[at].lists, text, lists + at + 1)
    return bytes_for(lists, most_patched(weigher, lists))


cdef inline i64 open_list(Lists lists, bytes text, List* list) except -1:
    cdef Address address
    lists.dictionary.find(text, len(text), &address)
    list.size = 0
    if address.df:
        lists.open(&address, list)
    return list.size


cdef inline i64 most_patched(FieldWeigher weigher, const List* lists) noexcept nogil:
    cdef i64 at, size = 0
    for at in range(weigher.size):
        size += lists[at + 1].size
    return min(size, <i64> lists.size)


cdef inline i64 bytes_for(const List* list, i64 patched) noexcept nogil:
    cdef i64 marks = (sizeof(u64) + sizeof(u32)) * pieces_of(list.size, 6) if patched else 0
    return (sizeof(Patch) + marks + sizeof(f32) * patched + level_bytes(list) + 64 + 7) & -8


cdef f64 weigh_patched(
    FieldWeigher weigher, Patched* patched, i64 size, f32* weights
) noexcept nogil:
    """Put each one's height in place of its count, and return the highest."""
    cdef u32[STRIDE] documents
    cdef f64[STRIDE] x
    cdef f64 local, highest = 0
    cdef i64 at, some
    while size > 0:
        some = min(size, <i64> STRIDE)
        for at in range(some):
            documents[at] = patched[at].document
        weigher.measure(documents, some, False, x)
        for at in range(some):
            local = weigher.local_of(patched[at].count)
            weights[at] = <f32> damped(weigher.damping, local, x[at]) if local else 0
            patched[at].count = local / divisor(weigher.damping, x[at])
            highest = max(highest, patched[at].count)
        patched, weights, size = patched + STRIDE, weights + STRIDE, size - STRIDE
    return highest


cdef inline u16 rung_above(f64 height) noexcept nogil:
    cdef f32 narrowed = <f32> min(height, FLT_MAX / 2)
    return ((<const any_u32*> &narrowed)[0] >> 16) + 1


cdef void set_ladder(
    FieldWeigher weigher, const List* list, f64 highest, u16* ladder, u8* levels
) noexcept nogil:
    """One that reaches the highest, with the levels of the postings that are in no patch."""
    cdef f64 top = rung(list, LEVELS - 1) * weigher.stretch
    cdef int level, kept = KEPT_RUNGS if highest > top else LEVELS - 1
    cdef i64 at, size = level_bytes(list)
    cdef u8[256] moved
    if not weigher.rest.weight:
        kept, top = 0, highest / 8 + 1e-30
    for level in range(1, LEVELS if kept else 0):
        at = SQUEEZED[level] if kept == KEPT_RUNGS else level
        ladder[at] = rung_above(rung(list, level) * weigher.stretch)
    for level in range(kept + 1, LEVELS - 1):
        ladder[level] = rung_above(top * pow(highest / top, (level - kept) / (LEVELS - 1.0 - kept)))
    ladder[LEVELS - 1] = rung_above(max(highest, top))
    if kept == KEPT_RUNGS:
        for at in range(256):
            moved[at] = SQUEEZED[at >> 4] << 4 | SQUEEZED[at & 15]
        for at in range(size):
            levels[at] = moved[list.levels[at]]
    elif kept and levels != list.levels:
        memcpy(levels, list.levels, size)


cdef void raise_levels(
    const List* list, const Patched* patched, i64 size, const u16* ladder, u8* levels
) noexcept nogil:
    cdef i64 at, byte, first, step
    cdef u32 level, shift, block
    cdef u16 key
    for at in range(size):
        if not patched[at].count > 0:
            continue
        key, level, block = rung_above(patched[at].count), 0, patched[at].document >> BLOCK_BITS
        for step in range(3, -1, -1):
            level += (ladder[level + (1 << step) - 1] < key) << step
        if has_block_levels(list):
            byte, shift = level_byte(block), level_shift(block)
        else:  # the block's first posting has it
            byte, shift = patched[at].position, 4
            first = list.windows[patched[at].document >> WINDOW_BITS]
            while byte > first and (list.lows[byte - 1] ^ list.lows[byte]) >> BLOCK_BITS == 0:
                byte -= 1
        level = max(level, levels[byte] >> shift & 15)
        levels[byte] = levels[byte] & ~(15 << shift) | level << shift
