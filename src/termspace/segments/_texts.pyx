"""Passes over a chunk's documents that make no Python object for a text."""

from cpython.list cimport PyList_GET_ITEM
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdlib cimport free
from libc.string cimport memchr, memmove

from termspace._base._intrinsics cimport prefetch
from termspace._base._types cimport i64, u8
from termspace._base._growable cimport Buffer, append
from termspace._base._text cimport PyUnicode_GET_LENGTH, append_utf8

cdef u8 MARK = 0xFF  # never in UTF-8
cdef i64 AHEAD = 32  # documents

SEPARATOR = bytes([MARK])


cdef inline i64 size_of(document, measure) except -1:
    return PyUnicode_GET_LENGTH(document) if isinstance(document, str) else <i64> measure(document)


def total_length(list documents, measure):
    """The characters of the texts, plus `measure` of each other document."""
    cdef i64 total = 0
    for document in documents:
        total += size_of(document, measure)
    return total


def take_chunk(source, i64 first, i64 most_documents, i64 most_characters, measure):
    """The next documents of an iterator, or those of a list from `first`, up to either limit.

    And whether each is just a str, a list or a dict.
    """
    cdef list chunk = []
    cdef const u8* ahead
    cdef i64 total = 0, at = first
    cdef bint is_list = type(source) is list, are_plain = True
    while total < most_characters and at < first + most_documents:
        if not is_list:
            document = next(source, chunk)
        elif at < len(<list> source):
            # Each text lies apart in memory, and waiting for one at a time would be slow.
            ahead = <u8*> PyList_GET_ITEM(source, min(at + AHEAD, len(<list> source) - 1))
            prefetch(ahead)
            prefetch(ahead + 32)  # the object's head may lie in two lines of the cache
            document = (<list> source)[at]
        else:
            break
        if document is chunk:
            break
        chunk.append(document)
        total += size_of(document, measure)
        are_plain &= type(document) is str or type(document) is list or type(document) is dict
        at += 1
    return chunk, are_plain


def blocks(documents, encode, i64 most_bytes, i64 most_documents):
    """Yield blocks of records parted by SEPARATOR, each with the number that it holds.

    A text's record is its UTF-8; `encode` gives any other's. A long one has a block of its own.
    """
    cdef Buffer block = Buffer(NULL, 0, 0)
    cdef i64 start, count = 0
    cdef bytes record
    try:
        for document in documents:
            start = block.size
            if isinstance(document, str):
                append_utf8(&block, document)
            else:
                record = encode(document)
                append(&block, <const char*> record, len(record))
            if count and (block.size > most_bytes or count == most_documents):
                yield block.data[:start - 1], count
                block.size -= start
                memmove(block.data, block.data + start, block.size)
                count = 0
            append(&block, &MARK, 1)
            count += 1
        if count:
            yield block.data[:block.size - 1], count
    finally:
        free(block.data)


def documents_in(bytes block not None, u8 other, decode):
    """The inverse of `blocks`, for one. `decode` reads a record that starts with `other`."""
    cdef const char* start = block
    cdef const char* end = start + len(block)
    cdef const char* stop
    cdef list documents = []
    while start <= end:
        stop = <const char*> memchr(start, MARK, end - start)
        stop = stop if stop else end
        if <u8> start[0] == other:
            documents.append(decode(start[:stop - start]))
        else:
            documents.append(PyUnicode_DecodeUTF8(start, stop - start, "surrogatepass"))
        start = stop + 1
    return documents
