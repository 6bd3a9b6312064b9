"""A segment's terms in the order of their bytes, each with the address of its list.

Terms are front-coded in pages of 16: each gives only the bytes that the one before lacks. The
first eight bytes of each page's first term are its key, so a search reads the keys and one page.
"""

import numpy as np

cimport cython
from libc.stdlib cimport free
from libc.string cimport memcpy

from termspace._base._growable cimport Buffer, reserve
from termspace._base._intrinsics cimport prefetch
from termspace._base._search cimport count_below
from termspace._base._strings cimport Strings, compare
from termspace.postings._layout cimport SLACK, pieces_of
from termspace.postings._varints cimport next_varint, put_varint
from termspace.storage._pieces cimport damaged, require

cdef enum:
    PAGE_BITS = 4
    LONG = 15  # a length that does not fit its four bits, and follows as a varint
    USUAL_BYTES = 3  # for each posting; only a list of another size gives its size
    MOST_ENTRY_BYTES = 41  # beside the suffix


cdef inline u64 key_of(const u8* text, i64 size) noexcept nogil:
    cdef u64 key = 0
    cdef i64 at
    for at in range(min(size, 8)):
        key |= <u64> text[at] << (56 - 8 * at)
    return key


cdef inline i64 common_prefix(const u8* a, const u8* b, i64 size) noexcept nogil:
    cdef i64 at = 0
    while at < size and a[at] == b[at]:
        at += 1
    return at


def encode_dictionary(Strings terms not None, const i64[::1] df, const i64[::1] sizes):
    """The arrays for ascending terms, whose lists of `sizes` bytes lie end to end."""
    cdef i64 term, size, shared, before = 0, start = 0, count = len(terms)
    arrays = {
        "keys": np.empty(pieces_of(count, PAGE_BITS), np.uint64),
        "pages": np.empty(pieces_of(count, PAGE_BITS) + 1, np.int64),
        "entries": np.zeros(len(terms.data) + MOST_ENTRY_BYTES * count + SLACK, np.uint8),
    }
    cdef u64[::1] keys = arrays["keys"]
    cdef i64[::1] pages = arrays["pages"]
    cdef u8[::1] entries = arrays["entries"]
    cdef u8* out = &entries[0]
    cdef const u8* text
    with nogil:
        for term in range(count):
            text = terms._bytes + terms._offsets[term]
            size = terms._offsets[term + 1] - terms._offsets[term]
            if term % (1 << PAGE_BITS) == 0:
                keys[term >> PAGE_BITS], before = key_of(text, size), 0
                pages[term >> PAGE_BITS] = out - &entries[0]
                out = put_varint(out, start)
            shared = common_prefix(text - before, text, min(before, size))
            out = put_entry(out, shared, text + shared, size - shared, df[term], sizes[term])
            before, start = size, start + sizes[term]
    pages[keys.shape[0]] = out - &entries[0]
    return arrays | {"entries": arrays["entries"][:out - &entries[0] + SLACK].copy()}


cdef inline u8* put_entry(
    u8* out, i64 shared, const u8* suffix, i64 suffix_size, i64 df, i64 size
) noexcept nogil:
    out[0] = min(shared, <i64> LONG) << 4 | min(suffix_size, <i64> LONG)
    out += 1
    if shared >= LONG:
        out = put_varint(out, shared)
    if suffix_size >= LONG:
        out = put_varint(out, suffix_size)
    memcpy(out, suffix, suffix_size)
    out = put_varint(out + suffix_size, df << 1 | (size != USUAL_BYTES * df))
    return out if size == USUAL_BYTES * df else put_varint(out, size)


@cython.final
cdef class Dictionary:
    """Reads the arrays where they lie, and trusts nothing in them."""

    def __init__(self, arrays, i64 count):
        self.count, self.pieces, self.keys = count, arrays.pieces, arrays["keys"]
        self.pages, self.entries = arrays.raw["pages"], arrays.raw["entries"]
        if not pieces_of(count, PAGE_BITS) == self.keys.shape[0] == self.pages.shape[0] - 1:
            raise ValueError("the dictionary's arrays differ in length")

    cdef int start(self, i64 page, Scan* scan) except -1 nogil:
        require(self.pieces, &self.pages[page], 2 * sizeof(i64))
        cdef i64 first = self.pages[page], last = self.pages[page + 1]
        if not 0 <= first < last <= self.entries.shape[0] - SLACK:
            damaged(self.pieces, "a page lies outside the dictionary")
        scan.at, scan.end = &self.entries[first], &self.entries[last]
        require(self.pieces, scan.at, last - first)
        scan.address = Address(next_varint(&scan.at), 0, 0, (page << PAGE_BITS) - 1)
        return 0

    cdef inline int advance(self, Scan* scan) except -1 nogil:
        """Move to the page's next term, and return whether there is one."""
        if scan.at >= scan.end:
            return False
        scan.shared, scan.suffix_size = scan.at[0] >> 4, scan.at[0] & LONG
        scan.at += 1
        if scan.shared == LONG:
            scan.shared = next_varint(&scan.at)
        if scan.suffix_size == LONG:
            scan.suffix_size = next_varint(&scan.at)
        if not 0 <= scan.suffix_size < scan.end - scan.at:
            damaged(self.pieces, "a term lies outside its page")
        scan.suffix, scan.at = scan.at, scan.at + scan.suffix_size
        cdef i64 flagged = next_varint(&scan.at)
        scan.address.start = min(scan.address.start + scan.address.size, <i64> 1 << 60)
        scan.address.df, scan.address.term = flagged >> 1, scan.address.term + 1
        scan.address.size = next_varint(&scan.at) if flagged & 1 else USUAL_BYTES * (flagged >> 1)
        # One more would share its number, by which lists are known to be checked, with another.
        if (scan.address.term + 1) % (1 << PAGE_BITS) == 0 and scan.at < scan.end:
            damaged(self.pieces, "a page has too many terms")
        return True

    cdef i64 page_of(self, const u8* text, i64 size) except -2 nogil:
        """The last page that starts at or before the text, or -1."""
        cdef u64 key = key_of(text, size)
        cdef i64 middle, high = self.keys.shape[0]
        cdef i64 low = count_below(&self.keys[0], high, key, 1) if high else 0
        cdef Scan scan
        if low == high or self.keys[low] != key:
            return low - 1
        while low < high:  # the first eight bytes do not decide
            middle = (low + high) >> 1
            if self.keys[middle] == key and not self.start(middle, &scan) and self.advance(&scan):
                if compare(scan.suffix, scan.suffix_size, text, size) <= 0:
                    low = middle + 1
                    continue
            high = middle
        return low - 1

    cdef int find(self, const u8* text, i64 size, Address* address) except -1 nogil:
        return self.find_on(self.page_of(text, size), text, size, address)

    cdef void prefetch_page(self, i64 page) noexcept nogil:
        cdef size_t start = <size_t> &self.entries[0] + self.pages[max(page, 0)]
        prefetch(<void*> start)
        prefetch(<void*> (start + 64))

    cdef int find_on(self, i64 page, const u8* text, i64 size, Address* address) except -1 nogil:
        cdef i64 more, matched = 0
        cdef Scan scan
        address.df = 0
        if page < 0:
            return 0
        self.start(page, &scan)
        # `matched` bytes of the text are those of the term before, which sorts under it.
        while self.advance(&scan) and scan.shared >= matched:
            if scan.shared == matched:
                more = common_prefix(
                    scan.suffix, text + matched, min(scan.suffix_size, size - matched)
                )
                matched += more
                if more == scan.suffix_size and matched == size:
                    address[0] = scan.address
                    break
                if more < scan.suffix_size and (
                    matched == size or scan.suffix[more] > text[matched]
                ):
                    break
        return 0

    cdef int address_of(self, i64 term, Address* address) except -1 nogil:
        cdef Scan scan
        self.start(term >> PAGE_BITS, &scan)
        while scan.address.term != term:
            if not self.advance(&scan):
                damaged(self.pieces, "a page lacks some of its terms")
        address[0] = scan.address
        return 0

    def starting_with(self, bytes prefix not None):
        """The terms that start so, in order."""
        cdef Scan scan
        cdef i64 page
        cdef bytes term
        found = []
        for page in range(max(self.page_of(prefix, len(prefix)), 0), self.keys.shape[0]):
            self.start(page, &scan)
            term = b""
            while self.advance(&scan):
                term = term[:scan.shared] + scan.suffix[:scan.suffix_size]
                if term.startswith(prefix):
                    found.append(term)
                elif term > prefix:
                    return found
        return found

    def decode(self):
        """Every term; its df; and where its list starts, and the last one ends."""
        all_offsets, all_df = np.zeros(self.count + 1, np.int64), np.empty(self.count, np.uint32)
        cdef i64[::1] offsets = all_offsets
        cdef u32[::1] df = all_df
        all_starts = np.zeros(self.count + 1, np.int64)
        cdef i64[::1] starts = all_starts
        cdef Buffer text = Buffer(NULL, 0, 0)
        cdef Scan scan
        cdef i64 term, before = 0
        cdef u8* out
        try:
            with nogil:
                for term in range(self.count):
                    if term % (1 << PAGE_BITS) == 0:
                        before = self.start(term >> PAGE_BITS, &scan)
                    if not self.advance(&scan) or scan.shared > before or not scan.address.df:
                        damaged(self.pieces, "a page of terms is malformed")
                    if scan.address.start != starts[term] or scan.address.size < 0:
                        damaged(self.pieces, "its lists do not lie end to end")
                    starts[term + 1] = scan.address.start + scan.address.size
                    out = reserve(&text, scan.shared + scan.suffix_size)
                    memcpy(out, out - before, scan.shared)
                    memcpy(out + scan.shared, scan.suffix, scan.suffix_size)
                    before = scan.shared + scan.suffix_size
                    text.size += before
                    offsets[term + 1], df[term] = text.size, scan.address.df
            terms = Strings(np.frombuffer(text.data[:text.size], np.uint8), all_offsets)
        finally:
            free(text.data)
        try:
            terms.check(ascending=True)
        except ValueError:
            damaged(self.pieces, "its terms are out of order, or are not text")
        return terms, all_df, all_starts
