"""Arrays of strings: UTF-8 bytes end to end, and where each string starts."""

import numpy as np

from cpython.unicode cimport PyUnicode_DecodeUTF8, PyUnicode_GetLength
from libc.string cimport memcpy


cdef class Strings:
    def __init__(self, data, offsets):
        self.data = self._data = data
        self.offsets = self._offsets = offsets
        self._bytes = &self._data[0] if self._data.shape[0] else <const u8*> b""

    def __reduce__(self):
        return Strings, (self.data, self.offsets)

    def __len__(self):
        return self._offsets.shape[0] - 1

    @staticmethod
    def encode(list texts):
        cdef bytes data = "".join(texts).encode("utf-8", "surrogatepass")
        offsets = np.zeros(len(texts) + 1, np.int64)
        cdef i64[::1] ends = offsets
        cdef i64 number, end = 0, _
        cdef const u8* lead = data
        for number in range(len(texts)):
            for _ in range(PyUnicode_GetLength(texts[number])):
                end += 1 + (lead[end] >= 0xC0) + (lead[end] >= 0xE0) + (lead[end] >= 0xF0)
            ends[number + 1] = end
        return Strings(np.frombuffer(data, np.uint8), offsets)

    @staticmethod
    def concatenate(parts):
        offsets, end = [np.zeros(1, np.int64)], 0
        for part in parts:
            offsets.append(part.offsets[1:] + end)
            end += len(part.data)
        data = np.concatenate([np.empty(0, np.uint8)] + [part.data for part in parts])
        return Strings(data, np.concatenate(offsets))

    def between(self, first, end):
        """A slice, which shares these bytes."""
        offsets = self.offsets[first : end + 1]
        return Strings(self.data[offsets[0] : offsets[len(offsets) - 1]], offsets - offsets[0])

    def take(self, const i64[::1] numbers):
        """The strings at the given positions."""
        offsets = np.zeros(numbers.shape[0] + 1, np.int64)
        cdef i64[::1] to = offsets
        cdef i64 at, count = len(self)
        for at in range(numbers.shape[0]):
            if not 0 <= numbers[at] < count:
                raise IndexError(numbers[at])
            to[at + 1] = to[at] + self._offsets[numbers[at] + 1] - self._offsets[numbers[at]]
        data = np.empty(to[numbers.shape[0]], np.uint8)
        cdef u8[::1] out = data
        with nogil:
            for at in range(numbers.shape[0]):
                if to[at + 1] > to[at]:
                    memcpy(
                        &out[to[at]], self._bytes + self._offsets[numbers[at]], to[at + 1] - to[at]
                    )
        return Strings(data, offsets)

    def tolist(self):
        return [self._decode(number) for number in range(len(self))]

    cdef str _decode(self, i64 number):
        cdef i64 start = self._offsets[number]
        return PyUnicode_DecodeUTF8(
            <const char*> self._bytes + start, self._offsets[number + 1] - start, "surrogatepass"
        )

    def find(self, Strings wanted not None, const u32[::1] order=None):
        """The position of each wanted string, or -1. `order` sorts ours, unless they are sorted."""
        positions = np.empty(len(wanted), np.int64)
        cdef i64[::1] found = positions
        cdef const u32* through = &order[0] if order is not None and order.shape[0] else NULL
        cdef i64 at, start
        with nogil:
            for at in range(found.shape[0]):
                start = wanted._offsets[at]
                found[at] = self._find(
                    wanted._bytes + start, wanted._offsets[at + 1] - start, through
                )
        return positions

    cdef i64 _find(self, const u8* text, i64 size, const u32* order) noexcept nogil:
        cdef i64 low = 0, high = self._offsets.shape[0] - 1, middle, number, start
        cdef int sign
        while low < high:
            middle = (low + high) >> 1
            number = order[middle] if order else middle
            start = self._offsets[number]
            sign = compare(self._bytes + start, self._offsets[number + 1] - start, text, size)
            if sign == 0:
                return number
            if sign < 0:
                low = middle + 1
            else:
                high = middle
        return -1

    def check(self, bint ascending):
        """Raise ValueError unless the arrays hold UTF-8 strings, strictly ascending if asked."""
        offsets = self.offsets
        if not len(offsets) or offsets[0] or offsets[len(offsets) - 1] != len(self.data):
            raise ValueError("string offsets do not span their bytes")
        if (offsets[1:] < offsets[:len(offsets) - 1]).any():
            raise ValueError("string offsets go backwards")
        str(self.data, "utf-8", "surrogatepass")
        cdef i64 at, start, before, size = self._data.shape[0]
        for at in range(1, self._offsets.shape[0] - 1):
            before, start = self._offsets[at - 1], self._offsets[at]
            if start < size and self._bytes[start] & 0xC0 == 0x80:
                raise ValueError("a string starts inside a character")
            if ascending and compare(
                self._bytes + before, start - before,
                self._bytes + start, self._offsets[at + 1] - start,
            ) >= 0:
                raise ValueError("strings are out of order")
