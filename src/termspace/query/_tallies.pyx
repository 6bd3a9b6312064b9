"""A tree's matches, and the counts that the kernel cannot read from a term's own list.

A *unit* is a leaf that adds to scores. A plain term that counts wherever the query matches is left
to the kernel. Any other unit gets a *tally* of documents and counts: a phrase, a prefix, a fuzzy
word, a term in one field, or a term that counts only where the clause around it matches.
"""

from collections import namedtuple

import numpy as np

cimport cython
from cpython.sequence cimport PySequence_Fast_ITEMS
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy

from termspace._base._buffers cimport items_of, memory_of
from termspace._base._growable cimport Buffer, reserve
from termspace._base._types cimport f64, i64, u16, u32, u64
from termspace.postings._cursor cimport OVERRUN, count_at
from termspace.postings._layout cimport BLOCK, BLOCK_BITS, BLOCKS, List, pieces_of
from termspace.postings._live cimport LiveLists
from termspace.query._bitmaps cimport count_documents, holds, list_documents, read_list
from termspace.query._matcher cimport Matcher, give_back_matcher, take_matcher
from termspace.query._nodes cimport BONUS, BOOL, FUZZY, MUST, MUST_NOT, PHRASE, TERM, Node, Variant
from termspace.query._phrases cimport Within
from termspace.query._sections cimport Sections

from termspace.query.values import MAX_BOOST

Unit = namedtuple("Unit", ["node", "boost", "is_bonus", "tallies"])

cdef enum:
    SPAN = BLOCKS * BLOCK  # of the largest segment
    FEW = 2048  # so few matches are also listed, to be looked for one by one


@cython.final
@cython.no_gc
cdef class Tally:
    cdef Buffer documents, counts

    def __dealloc__(self):
        free(self.documents.data)
        free(self.counts.data)

    cdef int make_room(self, i64 more) except -1 nogil:
        reserve(&self.documents, more * sizeof(u32))
        reserve(&self.counts, more * sizeof(f64))
        return 0

    cdef inline void add(self, u32 document, f64 count) noexcept nogil:
        (<u32*> (self.documents.data + self.documents.size))[0] = document
        (<f64*> (self.counts.data + self.counts.size))[0] = count
        self.documents.size += sizeof(u32)
        self.counts.size += sizeof(f64)

    def take(self):
        """Its ascending documents, and their counts. It is then empty."""
        cdef i64 size = self.counts.size // sizeof(f64)
        documents, counts = np.empty(size, np.uint32), np.empty(size)
        if size:
            memcpy(memory_of(documents), self.documents.data, self.documents.size)
            memcpy(memory_of(counts), self.counts.data, self.counts.size)
        self.documents.size = self.counts.size = 0
        return documents, counts


def units_of(Node root not None):
    units = []
    find_units(root, root.boost, False, units)
    return units


cdef inline bint narrows(Node node) noexcept nogil:
    """Whether a document that matches this node's parent may hold its leaves and not match it."""
    return node.kind == BOOL and node.role != MUST and not node.is_union


cdef int find_units(Node node, f64 boost, bint is_narrowed, list units) except -1:
    cdef Node child
    if node.kind != BOOL:
        node.has_tallies = is_narrowed or node.kind != TERM or node.field >= 0
        if node.has_tallies:
            node.tallies = [Tally() for _ in range(1 + node.leeway * (node.kind == FUZZY))]
            node.each_tally = PySequence_Fast_ITEMS(node.tallies)
        units.append(Unit(node, boost, node.role == BONUS, node.tallies))
        return 0
    for child in node.children:
        if child.role != MUST_NOT:
            product = boost * child.boost if child.is_given else min(boost * child.boost, MAX_BOOST)
            find_units(child, product, is_narrowed or narrows(child), units)
            node.has_tallies |= child.has_tallies
    return 0


def match(Node root not None, Sections sections not None, allowed, bint tallied):
    """The live documents that match among those allowed, in the bits of `Snapshot.packed`.

    If `tallied`, the units' tallies are filled, and the documents in them are left out.
    """
    cdef i64 segment, words = 0
    for live in sections.held[::sections.width]:
        words += pieces_of((<LiveLists> live).lists.span, BLOCK_BITS)
    all_bits = np.empty(words, np.uint16)
    if not words:
        return all_bits
    cdef u16* bits = <u16*> memory_of(all_bits)
    cdef const u16* wanted = NULL
    if allowed is not None:
        wanted = <const u16*> items_of(allowed, words, sizeof(u16))
    cdef Matcher matcher = take_matcher(sections)
    cdef const u64* within
    cdef u64* found
    cdef u32 base = 0
    with nogil:
        for segment in range(sections.count):
            within = matcher.enter(root, segment, wanted)
            found, words = matcher.take(), pieces_of(matcher.span, BLOCK_BITS)
            matcher.add(root, within, found)
            if tallied and root.has_tallies:
                tally_segment(matcher, root, found, base)
            memcpy(bits, found, words * sizeof(u16))
            bits, base = bits + words, base + matcher.span
            if wanted:
                wanted += words
    give_back_matcher(matcher)
    return all_bits


cdef int tally_segment(Matcher matcher, Node root, u64* matches, u32 base) except -1 nogil:
    cdef u32[FEW] few
    cdef Within within = Within(matches, NULL, count_documents(matches, matcher.words))
    cdef u64* seen = matcher.take()
    cdef i64 at
    if not within.size:
        return 0
    if within.size <= FEW and root.kind == BOOL:
        list_documents(matches, matcher.words, few)
        within.documents = few
    tally(matcher, root, within, base, seen)
    for at in range(matcher.words):
        matches[at] &= ~seen[at]
    return 0


cdef int tally(Matcher matcher, Node node, Within within, u32 base, u64* seen) except -1 nogil:
    """Add to the tallies under a node, within the documents in which it counts."""
    cdef i64 at, used = matcher.used
    cdef Within narrowed
    cdef u64* bits
    if not node.has_tallies or not node.most:
        return 0
    if node.kind == TERM or node.kind == PHRASE:
        matcher.count(node, within)
        return copy_counts(node, <Tally> node.each_tally[0], within.bits, base, seen)
    if node.kind != BOOL:
        for at in range(1 + node.leeway):
            tally_words(matcher, node, at, within.bits, base, seen)
        return 0
    for at in range(node.count):
        narrowed = within
        if (<Node> node.items[at]).has_tallies and narrows(<Node> node.items[at]):
            narrowed.bits = bits = matcher.take()
            matcher.add(<Node> node.items[at], within.bits, bits)
        tally(matcher, <Node> node.items[at], narrowed, base, seen)
        matcher.used = used
    return 0


cdef int copy_counts(Node node, Tally out, const u64* within, u32 base, u64* seen) except -1 nogil:
    cdef const u32* documents = <const u32*> node.documents.data
    cdef i64 at, size = node.documents.size // sizeof(u32)
    out.make_room(size)
    for at in range(size):
        if holds(within, documents[at]):
            out.add(base + documents[at], (<const f64*> node.counts.data)[at])
            mark(seen, documents[at])
    return 0


cdef inline void mark(u64* bits, u32 document) noexcept nogil:
    bits[document >> 6] |= <u64> 1 << (document & 63)


cdef int tally_words(
    Matcher matcher, Node node, u32 edits, const u64* within, u32 base, u64* seen
) except -1 nogil:
    """Each document's highest count of any of the node's words that are so many edits away."""
    cdef const Variant* variants = <const Variant*> node.variants.data
    cdef i64 at, last, first = node.first_variant, used = matcher.used
    cdef u64* holders = matcher.take()
    if not matcher.highest:
        matcher.highest = <f64*> calloc(2 * SPAN, sizeof(f64))
        if not matcher.highest:
            with gil:
                raise MemoryError
    while first < node.last_variant:
        last = first + 1
        while last < node.last_variant and variants[last].word == variants[first].word:
            last += 1
        if variants[first].edits == edits:
            count_word(matcher, variants + first, last - first, within, holders)
        first = last
    cdef u32* documents = <u32*> reserve(&matcher.listed, matcher.span * sizeof(u32))
    last = list_documents(holders, matcher.words, documents)
    (<Tally> node.each_tally[edits]).make_room(last)
    for at in range(last):
        (<Tally> node.each_tally[edits]).add(base + documents[at], matcher.highest[documents[at]])
        matcher.highest[documents[at]] = 0
        mark(seen, documents[at])
    matcher.used = used
    return 0


cdef int count_word(
    Matcher matcher, const Variant* variants, i64 size, const u64* within, u64* holders
) except -1 nogil:
    """Raise `highest` to one word's counts, which are summed over its `size` fields."""
    cdef u32* documents = <u32*> reserve(&matcher.listed, (matcher.span + OVERRUN) * sizeof(u32))
    cdef f64* sums = matcher.highest + SPAN
    cdef f64 count, weight
    cdef i64 at, each
    cdef u32 document
    cdef List list
    for each in range(size):
        matcher.open_variant(variants + each, &list)
        read_list(&list, documents)
        weight = matcher.sections.weights[variants[each].section]
        for at in range(list.size):
            document = documents[at]
            if holds(within, document):
                count = weight * count_at(&list, at)
                if size > 1:
                    sums[document] = count = sums[document] + count
                matcher.highest[document] = max(matcher.highest[document], count)
                mark(holders, document)
    for each in range(size if size > 1 else 0):
        matcher.open_variant(variants + each, &list)
        read_list(&list, documents)
        for at in range(list.size):
            sums[documents[at]] = 0
    return 0


def merged(left, right, bint highest):
    """Two pairs of ascending documents and values as one, with the sum or the higher of two."""
    if not len(left[0]) or not len(right[0]):
        return left if len(left[0]) else right
    cdef const u32[::1] lefts = left[0], rights = right[0]
    cdef const f64[::1] left_values = left[1], right_values = right[1]
    cdef i64 a = 0, b = 0, size = 0, a_end = lefts.shape[0], b_end = rights.shape[0]
    all_documents, all_values = np.empty(a_end + b_end, np.uint32), np.empty(a_end + b_end)
    cdef u32[::1] documents = all_documents
    cdef f64[::1] values = all_values
    cdef bint takes_a, takes_b
    cdef f64 x, y
    with nogil:
        while a < a_end and b < b_end:
            takes_a, takes_b = lefts[a] <= rights[b], rights[b] <= lefts[a]
            x, y, documents[size] = left_values[a], right_values[b], min(lefts[a], rights[b])
            values[size] = x if takes_a else y
            if takes_a and takes_b:
                values[size] = max(x, y) if highest else x + y
            a, b, size = a + takes_a, b + takes_b, size + 1
        for a in range(a, a_end):
            documents[size], values[size], size = lefts[a], left_values[a], size + 1
        for b in range(b, b_end):
            documents[size], values[size], size = rights[b], right_values[b], size + 1
    return all_documents[:size], all_values[:size]
