"""The documents that match a tree of nodes, a segment at a time."""

cimport cython
from libc.stdlib cimport calloc, free, malloc
from libc.string cimport memcpy, memset

from termspace._base._growable cimport append, reserve
from termspace.postings._cursor cimport OVERRUN, count_at, read_list
from termspace.postings._layout cimport (
    BLOCK,
    BLOCK_BITS,
    BLOCKS,
    LEVELS,
    WINDOW,
    has_block_levels,
    pieces_of,
)
from termspace.postings._live cimport LiveLists
from termspace.query._bitmaps cimport add_documents, add_list, holds, list_documents, mark
from termspace.query._nodes cimport BONUS, BOOL, LEFT_OUT, MUST, MUST_NOT, PHRASE, SHOULD, TERM
from termspace.query._phrases cimport ANY, EXACT
from termspace.query._reaching cimport choose_postings
from termspace.query._sections cimport Range

cdef enum:
    WORDS = BLOCKS // 4  # in the largest segment's bitmap
    SPAN = BLOCKS * BLOCK  # of the largest segment
    KEPT_BYTES = 1 << 22  # a matcher that has needed more for a phrase's terms is not used again

cdef u64[WORDS] EVERY_DOCUMENT
memset(EVERY_DOCUMENT, 0xFF, sizeof(EVERY_DOCUMENT))

cdef list idle_matchers = []


cdef Matcher take_matcher(Sections sections, bint needs_counts):
    cdef Matcher matcher = idle_matchers.pop() if idle_matchers else Matcher()
    matcher.sections, matcher.precision = sections, EXACT if needs_counts else ANY
    return matcher


cdef give_back_matcher(Matcher matcher):
    matcher.sections = None
    if matcher.sequence.memory.capacity <= KEPT_BYTES:
        idle_matchers.append(matcher)


@cython.final
cdef class Matcher:
    """One thread's memory, kept from search to search."""

    def __cinit__(self):
        self.sequence, self.slots = Sequence(), <u16*> calloc(WINDOW, sizeof(u16))
        if not self.slots:
            raise MemoryError

    def __dealloc__(self):
        cdef i64 at
        for at in range(self.bitmaps.size // sizeof(u64*)):
            free((<u64**> self.bitmaps.data)[at])
        free(self.bitmaps.data)
        free(self.slots)
        free(self.highest)
        free(self.listed.data)
        free(self.counts.data)
        free(self.merged_documents.data)
        free(self.merged_counts.data)

    cdef const u64* enter(self, Node root, i64 segment, const u16* allowed) except NULL nogil:
        """Start on a segment. Returns the allowed documents, which by default are the live ones."""
        self.segment, self.used = segment, 0
        self.lists = self.sections.lists + segment * self.sections.width
        self.span = (<LiveLists> self.lists[0]).lists.span
        self.words = pieces_of(self.span, 6)
        self.estimate(root)
        if not allowed:
            allowed = (<LiveLists> self.lists[0]).live
        if not allowed:
            return EVERY_DOCUMENT
        return <u64*> memcpy(self.take(), allowed, pieces_of(self.span, BLOCK_BITS) * sizeof(u16))

    cdef u64* take(self) except NULL nogil:
        """An empty bitmap."""
        cdef u64* bits
        if self.used * <i64> sizeof(u64*) == self.bitmaps.size:
            reserve(&self.bitmaps, sizeof(u64*))
            bits = <u64*> malloc(WORDS * sizeof(u64))
            if not bits:
                with gil:
                    raise MemoryError
            append(&self.bitmaps, &bits, sizeof(u64*))
        self.used += 1
        bits = (<u64**> self.bitmaps.data)[self.used - 1]
        return <u64*> memset(bits, 0, self.words * sizeof(u64))

    cdef int estimate(self, Node node) except -1 nogil:
        """Set `most` throughout the tree, and forget the segment before."""
        cdef i64 at, least = self.span, total = 0
        cdef bint has_must = False
        cdef const Variant* variants = <const Variant*> node.variants.data
        node.is_counted = False
        if node.kind == TERM:
            (<Lists> (<LiveLists> self.lists[0]).lists).dictionary.find(
                node.text, node.width, &node.address
            )
            total = node.address.df
        for at in range(node.count):
            if node.role != BONUS:  # a pair's words are its siblings too, and have come before it
                self.estimate(<Node> node.items[at])
            if node.kind == PHRASE or (<Node> node.items[at]).role == MUST:
                has_must, least = True, min(least, (<Node> node.items[at]).most)
            elif (<Node> node.items[at]).role == SHOULD:
                total += (<Node> node.items[at]).most
        node.first_variant = node.last_variant = 0
        for at in range(node.variants.size // sizeof(Variant)):
            node.first_variant += variants[at].segment < self.segment
            node.last_variant += variants[at].segment <= self.segment
            total += variants[at].address.df * (variants[at].segment == self.segment)
        node.most = least if has_must else min(total, self.span)
        return 0

    cdef int open_variant(self, const Variant* variant, List* list) except -1 nogil:
        return (
            <Lists> (<LiveLists> self.lists[variant.section]).lists
        ).open(&variant.address, list)

    cdef int add(self, Node node, const u64* within, u64* out) except -1 nogil:
        """Add to `out` the node's matches within a set.

        In one segment, each call for a node must be within the set of the call before.
        """
        cdef List list
        cdef Range chosen = self.sections.of_terms(node.field)
        cdef Variant variant
        cdef i64 at
        if not node.most:
            return 0
        if node.kind == BOOL:
            return self.add_bool(node, within, out)
        if node.kind == PHRASE:
            self.count(node, within)
            add_documents(
                <u32*> node.documents.data, node.documents.size // sizeof(u32), within, out
            )
        for at in range(chosen.first, chosen.last if node.kind == TERM else 0):
            variant.section, variant.address = at, node.address
            if at:
                (<Lists> (<LiveLists> self.lists[at]).lists).dictionary.find(
                    node.text, node.width, &variant.address
                )
            if variant.address.df:
                self.open_variant(&variant, &list)
                add_list(&list, within, out)
        for at in range(node.first_variant, node.last_variant):
            self.open_variant(<const Variant*> node.variants.data + at, &list)
            add_list(&list, within, out)
        return 0

    cdef int add_bool(self, Node node, const u64* within, u64* out) except -1 nogil:
        """Required phrases come last, so that few documents' positions are read."""
        cdef i64 at, left = 0, exclusions = 0, used = self.used
        cdef int turn
        cdef u64* found = NULL
        cdef u64* spare = NULL
        for at in range(node.count):
            left += (<Node> node.items[at]).role == MUST
            exclusions += (<Node> node.items[at]).role == MUST_NOT
        if not left:
            found = self.take() if exclusions else out
            for at in range(node.count):
                if (<Node> node.items[at]).role == SHOULD:
                    self.add(<Node> node.items[at], within, found)
        for turn in range(2):
            for at in range(node.count):
                if (<Node> node.items[at]).role != MUST:
                    continue
                if ((<Node> node.items[at]).kind == PHRASE) == turn:
                    found, spare, left = spare, found, left - 1
                    if not left and not exclusions:
                        found = out
                    elif found:
                        memset(found, 0, self.words * sizeof(u64))
                    else:
                        found = self.take()
                    self.add(<Node> node.items[at], within, found)
                    within = found
        if exclusions:
            spare = self.take()
            for at in range(node.count):
                if (<Node> node.items[at]).role == MUST_NOT:
                    self.add(<Node> node.items[at], found, spare)
            for at in range(self.words):
                out[at] |= found[at] & ~spare[at]
        self.used = used
        return 0

    cdef u32* room_to_list(self) except NULL nogil:
        """For any documents of the segment. Counting uses it too."""
        return <u32*> reserve(&self.listed, (self.span + OVERRUN) * sizeof(u32))

    cdef int count(self, Node node, const u64* within) except -1 nogil:
        """Give a term or a phrase its `documents` and `counts`, if it has none in this segment."""
        cdef Range chosen = self.sections.of_terms(node.field)
        cdef int section
        if node.is_counted:
            return 0
        if node.kind == PHRASE:
            chosen = self.sections.of_positions(node.field)
        node.is_counted, node.documents.size, node.counts.size = True, 0, 0
        for section in range(chosen.first, chosen.last if node.most else 0):
            if self.sequence.open(
                node, <Lists> (<LiveLists> self.lists[section]).lists, not section
            ):
                self.count_in(node, section, self.list_candidates(within))
        return 0

    cdef i64 list_candidates(self, const u64* within) except -1 nogil:
        """List at least those that hold all the open sequence's terms."""
        cdef const List* rarest = &self.sequence.by_size[0].list
        cdef u32* documents = self.room_to_list()
        cdef i64 at, size = 0, used = self.used
        cdef u64* both
        if not has_block_levels(rarest):
            read_list(rarest, documents)
            for at in range(rarest.size):
                documents[size] = documents[at]
                size += holds(within, documents[at])
            return size
        for at in range(min(self.sequence.count, 4)):  # more would leave out few others
            both = self.take()
            add_list(&self.sequence.by_size[at].list, within, both)
            within = both
        self.used = used
        return list_documents(within, self.words, documents)

    cdef int count_in(self, Node node, int section, i64 size) except -1 nogil:
        """Merge one section's counts in the listed candidates with those that the node has."""
        cdef i64 at, end = 0, old = 0, olds = node.documents.size // sizeof(u32)
        cdef const u32* candidates = <const u32*> self.listed.data
        cdef const u32* old_documents = <const u32*> node.documents.data
        cdef const f64* old_counts = <const f64*> node.counts.data
        cdef f64* new_counts = <f64*> reserve(&self.counts, size * sizeof(f64))
        memset(new_counts, 0, size * sizeof(f64))
        self.sequence.add_counts(
            <Lists> (
                <LiveLists> self.lists[section]
            ).lists, candidates, size, self.slots, self.precision,
            self.sections.weights[section], new_counts,
        )
        self.merged_documents.size = self.merged_counts.size = 0
        cdef u32* documents = <u32*> reserve(&self.merged_documents, (size + olds) * sizeof(u32))
        cdef f64* counts = <f64*> reserve(&self.merged_counts, (size + olds) * sizeof(f64))
        for at in range(size):
            while old < olds and old_documents[old] < candidates[at]:
                documents[end], counts[end] = old_documents[old], old_counts[old]
                end, old = end + 1, old + 1
            documents[end], counts[end] = candidates[at], new_counts[at]
            if old < olds and old_documents[old] == documents[end]:
                counts[end], old = counts[end] + old_counts[old], old + 1
            end += counts[end] > 0
        for old in range(old, olds):
            documents[end], counts[end], end = old_documents[old], old_counts[old], end + 1
        self.merged_documents.size, self.merged_counts.size = end * sizeof(u32), end * sizeof(f64)
        node.documents, self.merged_documents = self.merged_documents, node.documents
        node.counts, self.merged_counts = self.merged_counts, node.counts
        return 0

    cdef i64 tally(self, Node node, u32 edits, const u64* within, const u64* also) except -1 nogil:
        """Put a leaf's documents within a set in `listed` and `counts`. Returns their number.

        For a prefix or a fuzzy word: each document's highest count of any word that is so many
        edits away. For `also`, see `choose_postings`.
        """
        cdef i64 at, size = 0
        if node.kind != TERM and node.kind != PHRASE:
            return self.tally_words(node, edits, within, also)
        self.count(node, within)
        cdef const u32* counted = <const u32*> node.documents.data
        cdef u32* documents = self.room_to_list()
        cdef f64* counts = <f64*> reserve(&self.counts, node.counts.size)
        for at in range(node.documents.size // sizeof(u32)):
            documents[size], counts[size] = counted[at], (<const f64*> node.counts.data)[at]
            size += holds(within, counted[at])
        return size

    cdef i64 tally_words(
        self, Node node, u32 edits, const u64* within, const u64* also
    ) except -1 nogil:
        cdef const Variant* variants = <const Variant*> node.variants.data
        cdef i64 at, last, size, first = node.first_variant, used = self.used
        cdef u64* ones = NULL  # most counts are 1, and need only this bit
        cdef u64* others = NULL
        if not self.highest:
            self.highest = <f64*> calloc(2 * SPAN, sizeof(f64))
            if not self.highest:
                with gil:
                    raise MemoryError
        while first < node.last_variant:
            last = first + 1
            while last < node.last_variant and variants[last].word == variants[first].word:
                last += 1
            if variants[first].edits == edits and variants[first].least_level != LEFT_OUT:
                if not ones:
                    ones, others = self.take(), self.take()
                self.count_word(variants + first, last - first, within, also, ones, others)
            first = last
        if not ones:
            return 0
        cdef u64* either = self.take()
        for at in range(self.words):
            either[at] = ones[at] | others[at]
        cdef u32* documents = self.room_to_list()
        size = list_documents(either, self.words, documents)
        cdef f64* counts = <f64*> reserve(&self.counts, size * sizeof(f64))
        for at in range(size):
            counts[at] = holds(ones, documents[at])
            if holds(others, documents[at]):
                counts[at] = max(counts[at], self.highest[documents[at]])
                self.highest[documents[at]] = 0
        self.used = used
        return size

    cdef int count_word(
        self, const Variant* variants, i64 size, const u64* within, const u64* also, u64* ones,
        u64* others,
    ) except -1 nogil:
        """Raise `highest` to one word's counts, which are summed over its `size` fields."""
        cdef u32* documents = self.room_to_list()
        cdef f64* sums = self.highest + SPAN
        cdef f64 count, weight
        cdef u32* chosen = <u32*> reserve(&self.counts, (self.span + 1) * sizeof(u32))
        cdef i64 at, each, found
        cdef u32 document
        cdef List list
        for each in range(size):
            if variants[each].least_level == LEVELS and not also:
                continue
            self.open_variant(variants + each, &list)
            weight = self.sections.weights[variants[each].section]
            found = choose_postings(&list, variants + each, within, also, documents, chosen)
            for at in range(found):
                document, count = documents[at], weight * count_at(&list, chosen[at])
                if size > 1:
                    sums[document] = count = sums[document] + count
                if count == 1:
                    mark(ones, document)
                else:
                    self.highest[document] = max(self.highest[document], count)
                    mark(others, document)
        for each in range(size if size > 1 else 0):
            self.open_variant(variants + each, &list)
            read_list(&list, documents)
            for at in range(list.size):
                sums[documents[at]] = 0
        return 0
