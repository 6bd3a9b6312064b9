"""A dictionary's entries in order, from any page on."""

from libc.string cimport memcpy

from termspace._base._growable cimport Buffer, append, reserve
from termspace._base._types cimport i64, u8
from termspace.postings._dictionary cimport Dictionary, Scan
from termspace.storage._pieces cimport damaged

cdef enum:
    PAGE = 16  # terms, as docs/format.md says

cdef struct Walk:
    Scan scan
    i64 page
    Buffer entry


cdef inline void start_at(Walk* walk, i64 page) noexcept nogil:
    walk.page, walk.entry.size = page - 1, 0
    walk.scan.at = walk.scan.end = NULL


cdef inline int advance(Walk* walk, Dictionary dictionary) except -1 nogil:
    """Move to the next entry, and return whether there is one."""
    while not dictionary.advance(&walk.scan):
        walk.page += 1
        if walk.page >= dictionary.keys.shape[0]:
            return False
        dictionary.start(walk.page, &walk.scan)
    if walk.scan.shared > walk.entry.size:
        damaged(dictionary.pieces, "a page of terms is malformed")
    walk.entry.size = walk.scan.shared
    append_word(&walk.entry, walk.scan.suffix, walk.scan.suffix_size)
    return True


cdef inline int append_word(Buffer* out, const u8* text, i64 width) except -1 nogil:
    if width > 16:
        return append(out, text, width)
    memcpy(reserve(out, width), text, 16)  # both have slack, and a fixed size needs no call
    out.size += width
    return 0


cdef inline i64 word_width(const Walk* walk, bint has_tails) noexcept nogil:
    """With tails, an entry is a word, a NUL, and something more."""
    cdef i64 width = max(walk.entry.size - has_tails, 0)
    while has_tails and width and walk.entry.data[width]:
        width -= 1
    return width


cdef inline int move_to(Walk* walk, Dictionary dictionary, i64 term) except -1 nogil:
    cdef i64 _
    start_at(walk, term // PAGE)
    for _ in range(term % PAGE + 1):
        advance(walk, dictionary)
    return 0
