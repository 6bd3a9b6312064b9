"""The words of a dictionary that have a prefix, or are within some edits, found where they lie.

For edits, each character of a word adds a row to the table of distances (Wagner and Fischer, 1974,
with swaps). Neighbouring words share their first rows. When a row has no cell within reach, no word
that starts so can match, and the walk seeks to the next start that might.
"""

import numpy as np

cimport cython
from libc.stdlib cimport free
from libc.string cimport memcmp, memcpy

from termspace._base._growable cimport append, reserve
from termspace._base._strings cimport compare
from termspace._base._types cimport u64
from termspace.storage._pieces cimport damaged

cdef enum:
    REACH = 2  # cells on each side of the diagonal
    FAR = 3  # any greater distance
    NO_CHARACTER = 0xFF  # sorts after every character's first byte

# After some characters of a word. Cell c is the distance to `depth + c - REACH` of the pattern's.
cdef struct Row:
    i64 end  # of those characters, in bytes
    u32 character  # the last of them
    u8[2 * REACH + 2] cells


cdef inline int width_of(u8 first) noexcept nogil:
    return 1 + (first >= 0xC0) + (first >= 0xE0) + (first >= 0xF0)


cdef inline u64 leading_bytes(const u8* text, i64 size, int room) noexcept nogil:
    """A number that sorts as its first `room` bytes do."""
    cdef u64 number = 0
    cdef i64 at
    for at in range(min(size, <i64> room)):
        number |= <u64> text[at] << 8 * (room - 1 - at)
    return number


cdef inline int fill_row(Row* row, i64 depth, const u32* pattern, i64 size) noexcept nogil:
    """Returns its least cell."""
    cdef int cell, distance, left = FAR, least = FAR
    cdef i64 taken
    for cell in range(2 * REACH + 1):
        taken, distance = depth + cell - REACH, FAR
        if 0 <= taken <= size:
            distance = min(left, <int> (row - 1).cells[cell + 1]) + 1
        if 0 < taken <= size:
            distance = min(distance, (row - 1).cells[cell] + (pattern[taken - 1] != row.character))
            if depth > 1 and taken > 1 and pattern[taken - 2] == row.character:
                if pattern[taken - 1] == (row - 1).character:
                    distance = min(distance, (row - 2).cells[cell] + 1)
        row.cells[cell] = left = min(distance, <int> FAR)
        least = min(least, left)
    row.cells[2 * REACH + 1] = FAR
    return least


@cython.final
cdef class Walk:
    def __init__(self, str word, int most_edits):
        self.encoded, self.most_edits = word.encode("utf-8", "surrogatepass"), most_edits
        self.text, self.width = self.encoded, len(self.encoded)
        cdef i64 at = 0, size = len(word), number
        cdef u32[::1] pattern = np.empty(size + 1, np.uint32)
        for number in range(size):
            pattern[number] = leading_bytes(self.text + at, width_of(self.text[at]), 4)
            at += width_of(self.text[at])
        self.pattern = pattern[:size]
        cdef Row* first = <Row*> reserve(&self.rows, (size + FAR + 2) * sizeof(Row))
        first.end = 0
        for at in range(2 * REACH + 2):
            first.cells[at] = at - REACH if 0 <= at - REACH <= size else FAR

    def __dealloc__(self):
        free(self.rows.data)
        free(self.target.data)
        free(self.entry.data)

    cdef int start(self, Dictionary dictionary, bint has_tails) except -1 nogil:
        """With tails, an entry is a word, a NUL, and something more."""
        self.has_tails, self.known_rows, self.page = has_tails, 0, -1
        self.scan.at = self.scan.end = NULL
        self.entry.size = self.target.size = 0
        if not self.most_edits:
            append(&self.target, self.text, self.width)
            self.page = max(dictionary.page_of(self.text, self.width), 0) - 1
        return 0

    cdef int find_next(self, Dictionary dictionary) except -1 nogil:
        """Move to the next entry that matches, and return whether there is one."""
        while self.seek(dictionary):
            self.word_width, self.target.size = self.entry.size, 0
            if self.has_tails:
                self.word_width = max(self.word_width - 1, 0)
                while self.word_width and self.entry.data[self.word_width]:
                    self.word_width -= 1
            if self.most_edits:
                if self.is_near():
                    return True
            elif self.entry.size < self.width or memcmp(self.entry.data, self.text, self.width):
                break
            elif self.word_width >= self.width:
                return True
        return False

    cdef inline int advance(self, Dictionary dictionary) except -1 nogil:
        while not dictionary.advance(&self.scan):
            self.page += 1
            if self.page >= dictionary.keys.shape[0]:
                return False
            dictionary.start(self.page, &self.scan)
        if self.scan.shared > self.entry.size:
            damaged(dictionary.pieces, "a page of terms is malformed")
        self.entry.size = self.scan.shared
        cdef u8* out = reserve(&self.entry, self.scan.suffix_size)
        if self.scan.suffix_size <= 16:  # both have slack, and a fixed size needs no call
            memcpy(out, self.scan.suffix, 16)
        else:
            memcpy(out, self.scan.suffix, self.scan.suffix_size)
        self.entry.size += self.scan.suffix_size
        while (<Row*> self.rows.data)[self.known_rows].end > self.scan.shared:
            self.known_rows -= 1
        return True

    cdef inline int seek(self, Dictionary dictionary) except -1 nogil:
        """Move on to the first entry that is not under the target."""
        if not self.target.size:
            return self.advance(dictionary)
        cdef u64 key = leading_bytes(self.target.data, self.target.size, 8)
        cdef i64 page = self.page, step = 1, pages = dictionary.keys.shape[0]
        while page + step < pages and dictionary.keys[page + step] < key:
            page, step = page + step, 2 * step
        while step > 1:
            step >>= 1
            if page + step < pages and dictionary.keys[page + step] < key:
                page += step
        if page > self.page:
            self.page, self.scan.at = page - 1, self.scan.end
        while self.advance(dictionary):
            if self.entry.data[0] > self.target.data[0] and self.entry.size or compare(
                self.entry.data, self.entry.size, self.target.data, self.target.size
            ) >= 0:
                return True
        return False

    cdef inline int is_near(self) except -1 nogil:
        cdef i64 start, size = self.pattern.shape[0]
        cdef Row* row = <Row*> self.rows.data + self.known_rows
        while row.end < self.word_width:
            start, row = row.end, row + 1
            row.end = min(start + width_of(self.entry.data[start]), self.word_width)
            row.character = leading_bytes(self.entry.data + start, row.end - start, 4)
            if fill_row(row, self.known_rows + 1, &self.pattern[0], size) > self.most_edits:
                return self.aim_past(self.known_rows, start, row.character)
            self.known_rows += 1
        if row.end > self.word_width or size - self.known_rows > REACH:
            return False
        self.edits = row.cells[size - self.known_rows + REACH]
        return self.edits <= self.most_edits

    cdef inline int aim_past(self, i64 depth, i64 start, u32 character) except -1 nogil:
        """This character failed here, so of the later ones only the pattern's own can do better."""
        cdef u32 following = <u32> NO_CHARACTER << 24
        cdef i64 at
        for at in range(
            max(depth - self.most_edits, 0), min(depth + self.most_edits + 1, self.pattern.shape[0])
        ):
            if character < self.pattern[at] < following:
                following = self.pattern[at]
        append(&self.target, self.entry.data, start)
        for at in range(width_of(following >> 24)):
            self.target.data[start + at] = following >> (24 - 8 * at)
        self.target.size += width_of(following >> 24)
        return False
