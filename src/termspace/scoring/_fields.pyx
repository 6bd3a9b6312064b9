"""Other field weights than the index's own, searched in a segment's own lists.

A saved count is the sum over the fields of `weight x count`. In most postings it all comes from
the largest field, or from fields whose weights stay: the *rest*. Their new counts follow from the
saved ones, and their levels need only be stretched. The other postings are found from the smaller
fields' lists at a term's first search, and weighed into its *patch*, with their levels raised.

So if titles hold a tenth of the postings, a new weight for them prepares a tenth of each term.
"""

cimport cython
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy, memset

from termspace._base._buffers cimport items_of
from termspace._base._growable cimport Buffer, reserve
from termspace._base._intrinsics cimport any_u16, any_u32, count_bits, dispatched
from termspace._base._types cimport f32, f64, i64, u8, u16, u32, u64
from termspace.postings._cursor cimport OVERRUN, find_documents, read_list
from termspace.postings._dictionary cimport Address
from termspace.postings._gathering cimport STRIDE, Measures, gather, read_counts, read_run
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
from termspace.query._bitmaps cimport holds
from termspace.scoring._overlays cimport Overlay, Overlays
from termspace.scoring._segment cimport SegmentScorer
from termspace.weighting._shapes cimport Damping, LocalWeights, divisor, saturated

cdef enum:
    MOST_FIELDS = 16
    KEPT_RUNGS = 10  # of a ladder that a patch rises above
    OCTAVE = 128  # a rung is the high half of a float32, and adding this doubles it
    HIGHEST_RUNG = 0x7F7F
    OVERHEAD = 256  # the objects that hold a term's patches in the cache

MAX_FIELDS = MOST_FIELDS

cdef struct Patch:
    u16[LEVELS] ladder  # first, so that a list's ladder leads to its patch
    u64* marks  # a bit for each of the list's postings that is here, or NULL if none is
    u32* ranks  # the marks before each 64
    f32* weights

cdef struct Lengths:
    Measures of_documents
    f64 saved_weight, weight

# One addend of the new count. Without lists it is the rest.
cdef struct Addend:
    void* lists
    f64 saved_weight, weight

# The postings of a patch in the making.
cdef struct Patched:
    i64 size
    u32* documents
    u32* positions  # in the segment's own list
    u16* rungs  # the least that each needs


@cython.final
cdef class FieldWeigher:
    """One segment under one shape and one set of weights."""

    cdef Lists lists
    cdef LocalWeights local
    cdef Damping damping
    cdef Lengths[MOST_FIELDS + 1] lengths
    cdef Addend[MOST_FIELDS + 1] addends
    cdef Addend rest
    cdef int fields, size
    cdef bint leaves_out
    cdef public f64 stretch  # of the heights of postings that are in no patch
    cdef list held

    def __init__(
        self, SegmentScorer scorer not None, LocalWeights local not None, Damping damping,
        list lengths, list addends,
    ):
        """Take over the scorer's weighing. Each length and addend comes with both weights."""
        self.lists, self.local, self.damping = scorer.lists, local, damping
        self.held, self.fields, self.size = [lengths, addends], len(lengths), len(addends)
        if not 0 < self.fields <= MOST_FIELDS + 1 or self.size > MOST_FIELDS + 1:
            raise ValueError("too many fields")
        cdef int at
        cdef Lists lists
        for at, (values, saved, weight) in enumerate(lengths):
            self.lengths[at] = Lengths(
                Measures(items_of(values, self.lists.span, values.itemsize), values.itemsize),
                saved, weight,
            )
        for at, (lists, saved, weight) in enumerate(addends):
            self.leaves_out |= weight == 0
            self.addends[at] = Addend(NULL, saved, weight)
            if lists is None:
                self.rest = self.addends[at]
            else:
                self.addends[at].lists = <void*> lists
        scorer.weigher.damping, scorer.weigher.stretch = damping, 1
        # The kernel fetches x ahead. Of the fields' lengths, the widest gain most by that.
        at = max([(each[0].itemsize, at) for at, each in enumerate(lengths) if each[2]])[1]
        scorer.weigher.x = <const u8*> self.lengths[at].of_documents.values
        scorer.weigher.x_width = self.lengths[at].of_documents.width
        scorer.weigher.weigh_otherwise, scorer.weigher.owner = weigh, <void*> self

    cdef inline void finish(self, f64* counts, f64* x, i64 size, f32* weights) noexcept nogil:
        """Counts become local weights on the way."""
        cdef Damping damping = self.damping
        cdef i64 at
        for at in range(0 if self.local.local.letter == c"n" else size):
            counts[at] = self.local.of(counts[at]) if counts[at] > 0 else 0
        if damping.saturates:
            for at in range(size):
                weights[at] = <f32> saturated(damping, counts[at], divisor(damping, x[at]))
        else:
            for at in range(size):
                weights[at] = <f32> (counts[at] / divisor(damping, x[at]))

    cdef void measure(self, const u32* documents, i64 size, bint as_saved, f64* x) noexcept nogil:
        cdef int at
        cdef f64 weight
        memset(x, 0, size * sizeof(f64))
        for at in range(self.fields):
            weight = self.lengths[at].saved_weight if as_saved else self.lengths[at].weight
            add_lengths(self.lengths[at].of_documents, weight, documents, size, x)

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


cdef dispatched add_lengths(
    Measures lengths, f64 weight, const u32* documents, i64 size, f64* x
) noexcept nogil:
    cdef f64[STRIDE] own
    cdef i64 at
    if weight:
        gather(lengths, documents, size, own)
        for at in range(size):
            x[at] += weight * own[at]


cdef inline void scale_rest(Addend rest, f64* counts, i64 size) noexcept nogil:
    cdef i64 at
    for at in range(size if rest.weight != rest.saved_weight else 0):
        counts[at] = rest.weight * (counts[at] / rest.saved_weight)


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
    cdef i64 at, found = 0
    if self.rest.weight:
        self.measure(documents, size, False, x)
        read_counts(list, positions, size, local)
        scale_rest(self.rest, local, size)
        self.finish(local, x, size, weights)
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

    cdef Buffer lists, numbers

    def __dealloc__(self):
        free(self.lists.data)
        free(self.numbers.data)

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
        cdef Patched patched = Patched(0, NULL, NULL, NULL)
        cdef u16 highest = 0
        overlay.ladder, overlay.levels = <any_u16*> patch.ladder, lists.levels
        if size:
            patch.marks = <u64*> (patch + 1)
            patch.ranks = <u32*> (patch.marks + words)
            patch.weights = <f32*> (patch.ranks + words)
            overlay.levels = <u8*> (patch.weights + size)
            self.find(weigher, lists, patch, &patched)
            weigh_patched(weigher, lists, patched, patch.weights, &highest)
        elif not weigher.rest.weight:
            overlay.levels = <u8*> (patch + 1)
        if lists.kind != SHORT:
            set_ladder(weigher, lists[0], highest, patch.ladder, overlay.levels)
            raise_levels(lists[0], patched, patch.ladder, overlay.levels)
        return 0

    cdef int find(
        self, FieldWeigher weigher, const List* lists, Patch* patch, Patched* patched
    ) except -1 nogil:
        """Mark the postings that the addends' lists have."""
        cdef i64 at, number, size = 0, room = OVERRUN, marked = 0
        for number in range(weigher.size):
            room += lists[number + 1].size
        cdef u32* documents = <u32*> reserve(&self.numbers, 5 * room * sizeof(u32))
        cdef u32* positions = documents + room
        cdef u32* holders = positions + room
        cdef u64* marks = patch.marks
        for number in range(weigher.size):
            if lists[number + 1].size:
                read_list(lists + number + 1, documents + size)
                size += lists[number + 1].size
        size = find_documents(lists, documents, size, holders, positions)
        for at in range(size):
            marks[positions[at] >> 6] |= <u64> 1 << (positions[at] & 63)
        rank_marks(patch, pieces_of(lists.size, 6), &marked)
        patched[0] = Patched(marked, documents, positions, <u16*> holders)
        for number in range(weigher.size):
            if lists[number + 1].size == marked == room - OVERRUN:
                return 0  # they are of one list, and so in order
        patched.documents, patched.positions = holders + room, holders + 2 * room
        for at in range(size):
            number = rank_of(patch, positions[at])
            patched.documents[number] = documents[holders[at]]
            patched.positions[number] = positions[at]
        return 0


cdef dispatched rank_marks(Patch* patch, i64 words, i64* total) noexcept nogil:
    cdef i64 at, size = 0
    for at in range(words):
        patch.ranks[at] = size
        size += count_bits(patch.marks[at])
    total[0] = size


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


cdef dispatched weigh_patched(
    FieldWeigher weigher, const List* lists, Patched patched, f32* weights, u16* highest
) noexcept nogil:
    cdef f64[STRIDE] counts, x
    cdef Damping damping = weigher.damping
    cdef i64 at, size, first = 0
    cdef u16 top = 0
    while first < patched.size:
        size = min(patched.size - first, <i64> STRIDE)
        recount(weigher, lists, patched, first, size, counts)
        weigher.measure(patched.documents + first, size, False, x)
        weigher.finish(counts, x, size, weights + first)
        for at in range(size):
            patched.rungs[first + at] = rung_above(counts[at] / divisor(damping, x[at]))
        for at in range(size):
            top = max(top, patched.rungs[first + at])
        for at in range(size if weigher.leaves_out else 0):
            if not counts[at] > 0:
                weights[first + at] = patched.rungs[first + at] = 0
        first += STRIDE
    highest[0] = top


cdef inline void recount(
    FieldWeigher weigher, const List* lists, Patched patched, i64 first, i64 size, f64* counts
) noexcept nogil:
    """The new counts of some of a patch's postings."""
    cdef f64[MOST_FIELDS + 1][STRIDE] each
    cdef f64[STRIDE] rest
    cdef u32[STRIDE] holders, positions
    cdef const List* field
    cdef f64 weight
    cdef i64 at, number, found
    read_counts(lists, patched.positions + first, size, rest)
    for number in range(weigher.size):
        field, weight = lists + number + 1, weigher.addends[number].saved_weight
        if field.size == patched.size:
            read_run(field, first, size, each[number])
        elif field.size:
            found = find_documents(field, patched.documents + first, size, holders, positions)
            read_counts(field, positions, found, counts)
            memset(each[number], 0, size * sizeof(f64))
            for at in range(found):
                each[number][holders[at]] = counts[at]
        for at in range(size if field.size else 0):
            rest[at] -= weight * each[number][at]
    scale_rest(weigher.rest, rest, size)
    memset(counts, 0, size * sizeof(f64))
    for number in range(weigher.size):
        weight = weigher.addends[number].weight
        for at in range(size if lists[number + 1].size else 0):
            counts[at] += weight * each[number][at]
        for at in range(0 if weigher.addends[number].lists else size):
            counts[at] += rest[at] if rest[at] > 0 else 0  # negative only in a forged file


cdef inline u16 rung_above(f64 height) noexcept nogil:
    cdef f32 narrowed = <f32> height
    return min((<const any_u32*> &narrowed)[0] >> 16, <u32> HIGHEST_RUNG - 1) + 1


cdef inline u8 squeezed(u8 level) noexcept nogil:
    """Levels 1 to 10 go in pairs, which leaves the top five free."""
    return level - (LEVELS - 1 - KEPT_RUNGS) if level > KEPT_RUNGS else <u8> (level + 1) >> 1


cdef dispatched set_ladder(
    FieldWeigher weigher, List list, u16 highest, u16* ladder, u8* levels
) noexcept nogil:
    """One that reaches the highest rung, with the levels of the postings that are in no patch."""
    cdef int top = rung_above(rung(&list, LEVELS - 1) * weigher.stretch)
    cdef int level, kept = KEPT_RUNGS if highest > top else LEVELS - 1
    cdef i64 at, size = level_bytes(&list)
    if not weigher.rest.weight:
        kept, top = 0, max(highest - 3 * OCTAVE, 1)
    for level in range(1, LEVELS if kept else 0):
        at = squeezed(level) if kept == KEPT_RUNGS else level
        ladder[at] = rung_above(rung(&list, level) * weigher.stretch)
    for level in range(kept + 1, LEVELS):
        ladder[level] = top + max(highest - top, 0) * (level - kept) // (LEVELS - 1 - kept)
    if kept == KEPT_RUNGS:
        for at in range(size):
            levels[at] = squeezed(list.levels[at] >> 4) << 4 | squeezed(list.levels[at] & 15)
    elif kept and levels != list.levels:
        memcpy(levels, list.levels, size)


cdef dispatched raise_levels(
    List list, Patched patched, const u16* ladder, u8* levels
) noexcept nogil:
    cdef u16[LEVELS] rungs
    cdef i64 at, byte, first
    cdef u32 shift, block
    cdef u16 level
    memcpy(rungs, ladder, sizeof(rungs))
    for at in range(patched.size):
        level = 0
        for shift in range(LEVELS - 1):
            level += rungs[shift] < patched.rungs[at]
        patched.rungs[at] = level
    for at in range(patched.size):
        block = patched.documents[at] >> BLOCK_BITS
        if has_block_levels(&list):
            byte, shift = level_byte(block), level_shift(block)
        else:  # the block's first posting has it
            byte, shift = patched.positions[at], 4
            first = list.windows[patched.documents[at] >> WINDOW_BITS]
            while byte > first and (list.lows[byte - 1] ^ list.lows[byte]) >> BLOCK_BITS == 0:
                byte -= 1
        levels[byte] = max(levels[byte], levels[byte] & ~(15 << shift) | patched.rungs[at] << shift)
