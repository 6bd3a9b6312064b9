"""One segment's terms and their postings: as just inverted, or as they are saved and searched."""

cimport cython
from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree
from libc.float cimport FLT_MAX
from libc.string cimport memset

from termspace._base._buffers cimport items_of
from termspace._base._growable cimport reserve
from termspace._base._intrinsics cimport any_f64, any_u16, any_u32, any_u64, count_bits, dispatched
from termspace._base._types cimport f32, u16
from termspace.postings._cursor cimport packed_mask, packed_place, read_list
from termspace.postings._gathering cimport STRIDE, read_run
from termspace.postings._layout cimport (
    BLOCK,
    BLOCK_BITS,
    ESCAPE_BYTES,
    LEVELS,
    PACKED,
    SHORT,
    SHORT_BELOW,
    SLACK,
    SPARSE,
    WINDOW,
    WINDOW_BITS,
    WINDOWS,
    has_block_levels,
    lay_out,
    pieces_of,
    rung,
)
from termspace.storage._pieces cimport damaged, require

from termspace._base.shrinking import discard_before

cdef extern from "Python.h":
    void* item_of "PyTuple_GET_ITEM" (void* tuple, Py_ssize_t at) noexcept nogil

PADDING = bytes(SLACK)

ctypedef fused stored:
    u8
    u16
    u32
    f32
    f64

ctypedef fused widened:
    u32
    f64


cdef class Inverted:
    """Ascending `terms`, each with its `df`. They have `postings` among `span` documents."""

    cdef int decode(self, i64 term, i64 df, u32* documents, f64* values) except -1 nogil:
        """Write a term's ascending documents, up to OVERRUN more, and its counts or weights."""
        raise NotImplementedError

    cdef int append_positions(self, i64 term, Buffer* out) except -1 nogil:
        """The positions of each of a term's postings in turn, as u32s."""
        raise NotImplementedError


cdef inline void widen(const stored* source, i64 size, widened* out) noexcept nogil:
    cdef i64 at
    for at in range(size):
        out[at] = <widened> source[at]


@cython.final
cdef class PlainLists(Inverted):
    """Term t has documents[starts[t]:starts[t + 1]]. The arrays are as narrow as they can be.

    Any `positions` are a pair: where each term's start, and all of them.
    """

    cdef readonly object terms
    cdef readonly i64 nbytes
    cdef readonly bint is_narrow  # as nearly always: no number takes more than two bytes
    cdef readonly const i64[::1] starts
    cdef readonly tuple arrays
    cdef const void* documents
    cdef const void* values
    cdef const i64[::1] position_starts
    cdef const void* positions
    cdef int document_width, value_width, position_width

    def __init__(self, terms, starts, documents, values, i64 span, positions=None):
        self.terms, self.starts = terms, starts
        self.span, self.postings = span, starts[len(terms)]
        self.arrays = documents, values
        self.document_width, self.value_width = documents.itemsize, values.itemsize
        self.documents = items_of(documents, self.postings, self.document_width)
        self.values = items_of(values, self.postings, self.value_width)
        self.weighted = values.dtype == "f4"
        held = terms.data, terms.offsets, starts, documents, values
        if positions is not None:
            self.position_starts, every = positions
            self.has_positions, self.most_positions = True, len(every)
            self.position_width = every.itemsize
            self.positions = items_of(every, len(every), every.itemsize)
            self.arrays, held = self.arrays + positions, held + positions
        self.is_narrow = self.document_width == 2 >= max(self.value_width, self.position_width)
        self.nbytes = sum([array.nbytes for array in held])

    @property
    def df(self):
        starts = self.starts.base
        return (starts[1:] - starts[:len(self.terms)]).astype("u4")

    def discard_before(self, i64 term):
        """Let go of the earlier terms' postings, where their arrays allow it."""
        for array in self.arrays[:2]:
            discard_before(array, self.starts[term])
        if self.has_positions:
            discard_before(self.arrays[3], self.position_starts[term])

    cdef int decode(self, i64 term, i64 df, u32* documents, f64* values) except -1 nogil:
        cdef i64 first = self.starts[term]
        if self.document_width == 2:
            widen(<const u16*> self.documents + first, df, documents)
        else:
            widen(<const u32*> self.documents + first, df, documents)
        if self.value_width == 1:
            widen(<const u8*> self.values + first, df, values)
        elif self.value_width == 2:
            widen(<const u16*> self.values + first, df, values)
        elif self.weighted:
            widen(<const f32*> self.values + first, df, values)
        elif self.value_width == 4:
            widen(<const u32*> self.values + first, df, values)
        else:
            widen(<const f64*> self.values + first, df, values)
        return 0

    cdef int append_positions(self, i64 term, Buffer* out) except -1 nogil:
        cdef i64 first = self.position_starts[term], size = self.position_starts[term + 1] - first
        cdef u32* room = <u32*> reserve(out, size * sizeof(u32))
        if self.position_width == 1:
            widen(<const u8*> self.positions + first, size, room)
        elif self.position_width == 2:
            widen(<const u16*> self.positions + first, size, room)
        else:
            widen(<const u32*> self.positions + first, size, room)
        out.size += size * sizeof(u32)
        return 0


@cython.final
cdef class Starts:
    """Where each term's list starts, and the last one ends."""

    cdef const i64[::1] of_term

    def __init__(self, starts):
        self.of_term = starts


@cython.final
cdef class Lists(Inverted):
    """Lists where they lie. Each one's checksums and structure are checked at its first use."""

    def __init__(self, arrays, i64 terms, i64 postings, i64 span, bint weighted):
        if not 0 < span <= WINDOWS * WINDOW:
            raise ValueError("a segment has too many documents")
        self.dictionary, self.pieces = Dictionary(arrays, terms), arrays.pieces
        self.data, self.span, self.postings = arrays.raw["data"], span, postings
        self.weighted, self.has_positions = weighted, "positions.data" in arrays and not weighted
        if self.has_positions:
            self.positions = Positions(arrays.group("positions"), terms)
            self.most_positions = self.positions.capacity
        self.checked = <u8*> PyMem_RawCalloc(terms // 8 + 1, 1)
        if not self.checked:
            raise MemoryError

    def __dealloc__(self):
        PyMem_RawFree(self.checked)

    def starting_with(self, str prefix):
        """The terms that start so, in order."""
        found = self.dictionary.starting_with(prefix.encode("utf-8", "surrogatepass"))
        try:
            return [term.decode("utf-8", "surrogatepass") for term in found]
        except UnicodeDecodeError:
            damaged(self.pieces, "a term is not text")

    def _decoded(self):
        if self.decoded is None:
            terms, df, starts = self.dictionary.decode()
            if df.sum(dtype="i8") != self.postings or df.max(initial=0) > self.span:
                damaged(self.pieces, "its terms do not have its postings")
            decoded = terms, df, Starts(starts)
            self.decoded = self.decoded or decoded  # another thread may be reading its own
        return self.decoded

    @property
    def terms(self):
        return self._decoded()[0]

    @property
    def df(self):
        return self._decoded()[1]

    cdef inline int check_address(self, const Address* address) except -1 nogil:
        if not (
            0 < address.df <= self.span and address.term < self.dictionary.count
            and (address.df < SHORT_BELOW or address.size > 2 * LEVELS + 2)
            and address.start + address.size <= self.data.shape[0] - SLACK
        ):
            damaged(self.pieces, "a posting list lies outside its array")
        return 0

    cdef int open(self, const Address* address, List* list) except -1 nogil:
        self.check_address(address)
        cdef bint is_short = address.df < SHORT_BELOW
        cdef const u8* start = &self.data[address.start]
        cdef bint is_checked = self.checked[address.term >> 3] >> (address.term & 7) & 1
        if not is_checked:
            require(self.pieces, start, address.size)
        list.size, list.span = address.df, self.span
        cdef int form = SHORT if is_short else (<const any_u16*> start)[0]
        list.mask_count = 0 if is_short else (<const any_u16*> start)[LEVELS]
        cdef i64 rest = address.size - lay_out(list, start, form, self.weighted)
        if rest < 0 or is_short != (list.kind == SHORT):
            damaged(self.pieces, "a posting list is cut short")
        list.escape_count = rest // ESCAPE_BYTES
        find_windows(list)
        cdef bint is_sound = True
        if not is_checked:
            check(list[0], &is_sound)
            if not is_sound:
                damaged(self.pieces, "a posting list is malformed")
            # If threads race here, a list is at worst checked twice.
            self.checked[address.term >> 3] |= 1 << (address.term & 7)
        return 0

    cdef int decode(self, i64 term, i64 df, u32* documents, f64* values) except -1 nogil:
        cdef Address address
        cdef List list
        cdef i64 at
        cdef const i64* starts
        if self.decoded is None:
            self.dictionary.address_of(term, &address)
        else:  # a pass over every term need not scan a page for each
            starts = &(<Starts> item_of(<void*> self.decoded, 2)).of_term[term]
            address = Address(starts[0], starts[1] - starts[0], df, term)
        if address.df != df:
            damaged(self.pieces, "a term has two frequencies")
        self.open(&address, &list)
        read_list(&list, documents)
        cdef u32 falls = 0
        for at in range(1, df):
            falls |= documents[at] <= documents[at - 1]
        if falls:
            damaged(self.pieces, "a posting list is out of order")
        if list.weights:
            for at in range(df):
                values[at] = list.weights[at]
        else:
            read_all_counts(&list, values)
        return 0

    cdef int append_positions(self, i64 term, Buffer* out) except -1 nogil:
        cdef Address address
        cdef List list
        self.dictionary.address_of(term, &address)
        self.open(&address, &list)
        return self.positions.append_all(term, &list, out)


cdef dispatched read_all_counts(const List* list, f64* counts) noexcept nogil:
    cdef i64 first = 0
    while first < list.size:
        read_run(list, first, min(list.size - first, <i64> STRIDE), counts + first)
        first += STRIDE


cdef inline void find_windows(List* list) noexcept nogil:
    cdef i64 at, count = pieces_of(list.span, WINDOW_BITS)
    if list.kind == SHORT:
        memset(list.windows, 0, sizeof(list.windows))
        for at in range(list.size):
            list.windows[(list.counts[at] >> 4) + 1] = at + 1
    for at in range(1, count):
        if list.kind == SHORT:
            list.windows[at] = max(list.windows[at], list.windows[at - 1])
        elif list.kind == SPARSE:
            list.windows[at] = (<const any_u16*> list.saved_windows)[at - 1]
        else:
            list.windows[at] = (<const any_u32*> list.saved_windows)[at]
    list.windows[0], list.windows[count] = 0, list.size


cdef dispatched check(List list, bint* is_sound) noexcept nogil:
    """Whether no loop over this list can leave its arrays, or meet a value that is not finite."""
    cdef i64 at, last = (list.span - 1) >> WINDOW_BITS
    cdef u32 faults = 0
    cdef f64 count
    for at in range(last + 1):
        faults |= list.windows[at] > list.windows[at + 1]
    for at in range(1, 0 if list.kind == SHORT else LEVELS):
        faults |= not rung(&list, at) >= 0
    if has_block_levels(&list):
        faults = faults or faults_of_masks(&list)
    else:
        faults = faults or faults_of_sparse(&list, last)
    for at in range(list.size if list.weights else 0):
        faults |= not ((list.weights[at] >= 0) & (list.weights[at] <= FLT_MAX))
    for at in range(list.escape_count):
        count = (<const any_f64*> (list.escapes + ESCAPE_BYTES * at + 4))[0]
        faults |= not 1 <= count <= 2.0 ** 53 or count != <i64> count
    is_sound[0] = not faults


cdef inline u32 faults_of_sparse(const List* list, i64 last) noexcept nogil:
    cdef i64 window, at, end = list.size
    cdef u16 faults = 0
    for window in range(last + 1):
        for at in range(<i64> list.windows[window] + 1, <i64> list.windows[window + 1]):
            faults |= list.lows[at] <= list.lows[at - 1]
    if list.windows[last] < end:
        faults |= (last << WINDOW_BITS | list.lows[end - 1]) >= list.span
    return faults


cdef inline u32 faults_of_masks(const List* list) noexcept nogil:
    cdef i64 at, blocks = pieces_of(list.span, BLOCK_BITS)
    cdef u32 place, start = 0, last = list.masks[list.mask_count - 1] if list.mask_count else 0
    cdef u32 faults = not ranks_agree(
        <any_u64*> list.masks, 16 * list.mask_count, list.ranks, list.size
    )
    if list.kind == PACKED:
        if not ranks_agree(list.occupied, blocks, list.masks_before, list.mask_count):
            return True
        last = packed_mask(list, blocks - 1)
    faults |= last >> ((list.span - 1) & (BLOCK - 1)) >> 1
    for at in range(1, 0 if faults else pieces_of(list.span, WINDOW_BITS)):
        place = at << (WINDOW_BITS - BLOCK_BITS)
        place = packed_place(list, place) if list.kind == PACKED else place
        faults |= list.windows[at] - list.windows[at - 1] != count_between(list.masks, start, place)
        start = place
    return faults


cdef inline bint ranks_agree(
    const any_u64* words, i64 bits, const any_u16* ranks, u32 total
) noexcept nogil:
    """Whether `total` of the first `bits` are set, none after, and each word has its right rank."""
    cdef i64 at, size = pieces_of(bits, 6)
    cdef u32 before = 0
    cdef u16 faults = 0
    for at in range(size):
        faults |= ranks[at] ^ <u16> before
        before += count_bits(words[at])
    return size and not faults and before == total and not words[size - 1] >> ((bits - 1) & 63) >> 1


cdef inline u32 count_between(const any_u16* masks, i64 first, i64 last) noexcept nogil:
    cdef i64 at
    cdef u32 count = 0
    for at in range((last - first) // 4):
        count += count_bits((<const any_u64*> (masks + first))[at])
    for at in range(last - (last - first) % 4, last):
        count += count_bits(masks[at])
    return count
