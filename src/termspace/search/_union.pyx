"""The documents of one segment that hold any of some terms, as a bit for each."""

from termspace._base._intrinsics cimport any_u16, lowest_bit
from termspace._base._types cimport i64, u8, u16, u64
from termspace.postings._dictionary cimport Address
from termspace.postings._layout cimport BLOCK_BITS, DENSE, PACKED, WINDOW_BITS, List, pieces_of
from termspace.postings._lists cimport Lists


def add_holders(Lists lists not None, list terms not None, u16[::1] bits):
    """Set the bits of the terms' documents, deleted ones too. The terms are UTF-8."""
    cdef Address address
    cdef List postings
    cdef bytes term
    if bits.shape[0] != pieces_of(lists.span, BLOCK_BITS):
        raise ValueError(f"a bit is needed for each of {lists.span} documents")
    for term in terms:
        lists.dictionary.find(<const u8*> term, len(term), &address)
        if address.df:
            lists.open(&address, &postings)
            with nogil:
                add_postings(postings, &bits[0], bits.shape[0])


cdef void add_postings(List postings, u16* bits, i64 blocks) noexcept nogil:
    cdef const any_u16* masks = postings.masks
    cdef i64 at, window, document
    cdef u64 occupied
    if postings.kind == DENSE:
        for at in range(blocks):
            bits[at] |= masks[at]
    elif postings.kind == PACKED:
        for at in range(pieces_of(blocks, 6)):
            occupied = postings.occupied[at]
            while occupied:
                bits[min(64 * at + lowest_bit(occupied), blocks - 1)] |= masks[0]
                masks += 1
                occupied &= occupied - 1
    else:
        for window in range(pieces_of(postings.span, WINDOW_BITS)):
            for at in range(<i64> postings.windows[window], <i64> postings.windows[window + 1]):
                document = window << WINDOW_BITS | postings.lows[at]
                bits[document >> BLOCK_BITS] |= 1 << (document & 15)
