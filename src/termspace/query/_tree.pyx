"""One query as one snapshot reads it, and its matches."""

import numpy as np

cimport cython
from libc.string cimport memcpy

from termspace._base._buffers cimport items_of, memory_of
from termspace._base._types cimport u64
from termspace.postings._dictionary cimport Address
from termspace.postings._layout cimport BLOCK_BITS, pieces_of
from termspace.postings._lists cimport Lists
from termspace.postings._live cimport LiveLists
from termspace.query._bitmaps cimport count_documents
from termspace.query._matcher cimport Matcher, give_back_matcher, take_matcher
from termspace.query._nodes cimport BOOL, FUZZY, MUST, MUST_NOT, PREFIX, TERM

from termspace.query._expansion import expand as expand_leaf


cdef Node deciding_term(Node node):
    """The term whose documents are the matches, as in `+solar panel`, if there is one."""
    if node.kind != BOOL:
        return node if node.kind == TERM and node.field < 0 else None
    cdef Node child
    cdef list conditions = [child for child in node.children if child.role in (MUST, MUST_NOT)]
    if len(conditions) == 1 and (<Node> conditions[0]).role == MUST:
        return deciding_term(conditions[0])
    return None


@cython.final
cdef class Tree:
    """It serves one thread."""

    def __init__(self, Node root not None, Sections sections not None, list other_shards):
        self.root, self.sections, self.other_shards = root, sections, other_shards

    cdef int expand(self, Node node) except -1:
        """Find the words of the prefixes and typos under a node, once."""
        if node.kind == BOOL:
            for child in node.children:
                self.expand(child)
        elif (node.kind == PREFIX or node.kind == FUZZY) and node.expansion is None:
            expand_leaf(node, self.sections, self.other_shards)
        return 0

    cdef const u16* bits_of(self, allowed) except? NULL:
        if allowed is None or not self.sections.blocks:
            return NULL
        return <const u16*> items_of(allowed, self.sections.blocks, sizeof(u16))

    def matching(self, allowed):
        """The live documents that match among those allowed, in the bits of `Snapshot.packed`."""
        bits = np.empty(self.sections.blocks, np.uint16)
        if self.sections.blocks:
            self.match(allowed, <u16*> memory_of(bits))
        return bits

    def count(self, allowed):
        cdef Node term = deciding_term(self.root)
        if term is None or allowed is not None or self.sections.is_reweighed:
            return self.match(allowed, NULL)
        cdef LiveLists live
        cdef Address address
        cdef i64 df = 0
        for live in self.sections.held[::self.sections.width]:
            (<Lists> live.lists).dictionary.find(term.text, term.width, &address)
            df += live.live_df(&address)
        return df

    cdef i64 match(self, allowed, u16* out) except -1:
        """Write the matches' bits; or without `out`, return their number."""
        self.expand(self.root)
        cdef const u16* wanted = self.bits_of(allowed)
        cdef Matcher matcher = take_matcher(self.sections, False)
        cdef const u64* within
        cdef u64* found
        cdef i64 segment, first = 0, total = 0
        with nogil:
            for segment in range(self.sections.count):
                within = matcher.enter(self.root, segment, wanted + first if wanted else NULL)
                found = matcher.take()
                matcher.add(self.root, within, found)
                if out:
                    memcpy(out + first, found, pieces_of(matcher.span, BLOCK_BITS) * sizeof(u16))
                else:
                    total += count_documents(found, matcher.words)
                first += pieces_of(matcher.span, BLOCK_BITS)
        give_back_matcher(matcher)
        return total
