"""Counts a phrase, or a lone term, in one section: documents first, and only then positions."""

cimport cython
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from termspace._base._growable cimport reserve
from termspace.postings._cursor cimport OVERRUN, count_at, find_documents
from termspace.postings._dictionary cimport Address
from termspace.postings._layout cimport BLOCKS, has_block_levels, pieces_of
from termspace.postings._positions cimport find_occurrences, position_at, prefetch_occurrences
from termspace.query._bitmaps cimport add_list, holds, list_documents, read_list
from termspace.query._nodes cimport PHRASE

from termspace.segments import fields

cdef i64 ITEM_GAP = fields.ITEM_GAP

cdef enum:
    PROBES_A_WORD = 24  # one probe of a sparse list costs as much as so many words of a bitmap
    MASK_PROBES_A_WORD = 2


cdef i64 keep_holders(const List* list, u32* documents, i64 size) noexcept nogil:
    """Keep the documents that are in the list, and return their number."""
    cdef u32[STRIDE + OVERRUN] holders, postings
    cdef i64 at, first = 0, kept = 0
    while first < size:
        for at in range(
            find_documents(
                list, documents + first, min(size - first, <i64> STRIDE), holders, postings
            )
        ):
            documents[kept] = documents[first + holders[at]]
            kept += 1
        first += STRIDE
    return kept


@cython.final
cdef class Sequence:
    def __dealloc__(self):
        free(self.memory.data)
        free(self.candidates.data)

    cdef i64 open(self, Node node, Lists lists, Within within, u64* scratch) except -1 nogil:
        """Find the candidates, which hold all its terms. `scratch` has room for two bitmaps."""
        cdef i64 at, size = node.count if node.kind == PHRASE else 1
        self.members = <Member*> reserve(&self.memory, size * sizeof(Member))
        self.count, self.slop = 0, node.leeway
        if node.kind != PHRASE:
            return self.add_member(node, lists) and self.intersect(within, scratch)
        for at in range(size):
            if not self.add_member(<Node> node.items[at], lists):
                return 0
        for at in range(size - 1, 0, -1):
            self.members[at].gap -= self.members[at - 1].gap
            if self.members[at].gap + self.slop >= ITEM_GAP:
                return 0
        return self.intersect(within, scratch)

    cdef int add_member(self, Node term, Lists lists) except -1 nogil:
        cdef Member* member = &self.members[self.count]
        cdef Address address
        lists.dictionary.find(term.text, term.width, &address)
        if not address.df:
            return False
        lists.open(&address, &member.list)
        if lists.positions is not None:
            lists.positions.open(address.term, &member.positions)
        member.gap = term.position
        self.count += 1
        return True

    cdef i64 intersect(self, Within within, u64* scratch) except -1 nogil:
        cdef const List* rarest = &self.members[0].list
        cdef const List* list
        cdef i64 at, cost = 0, size = 0, words = pieces_of(rarest.span, 6)
        for at in range(1, self.count):
            if self.members[at].list.size < rarest.size:
                rarest = &self.members[at].list
        cdef u32* documents = <u32*> reserve(
            &self.candidates, (rarest.size + OVERRUN) * sizeof(u32)
        )
        for at in range(self.count):
            list = &self.members[at].list
            if list != rarest:
                cost += MASK_PROBES_A_WORD if has_block_levels(list) else PROBES_A_WORD
        cdef bint is_given = within.documents and within.size * 4 < rarest.size
        if is_given:
            size = within.size
            memcpy(documents, within.documents, size * sizeof(u32))
        elif rarest.size * cost < 2 * words * self.count and not has_block_levels(rarest):
            size = rarest.size
            read_list(rarest, documents)
        else:
            for at in range(self.count):
                memset(scratch + at % 2 * (BLOCKS // 4), 0, words * sizeof(u64))
                add_list(&self.members[at].list, within.bits, scratch + at % 2 * (BLOCKS // 4))
                within.bits = scratch + at % 2 * (BLOCKS // 4)
            return list_documents(within.bits, words, documents)
        cdef i64 kept = 0
        for at in range(size):
            documents[kept] = documents[at]
            kept += holds(within.bits, documents[at])
        for at in range(self.count):
            if is_given or &self.members[at].list != rarest:
                kept = keep_holders(&self.members[at].list, documents, kept)
        return kept

    cdef void locate(self, const u32* documents, i64 size) noexcept nogil:
        """Find the postings of at most STRIDE candidates. The methods below count among them."""
        cdef u32[STRIDE + OVERRUN] holders, postings
        cdef i64 at, found
        for at in range(self.count):
            found = find_documents(&self.members[at].list, documents, size, holders, postings)
            memset(postings + found, 0, (size - found) * sizeof(u32))  # only in a forged file
            memcpy(self.members[at].postings, postings, size * sizeof(u32))

    cdef void prefetch(self, i64 candidate) noexcept nogil:
        cdef Member* member = self.members
        while member < self.members + self.count * (self.count > 1):
            prefetch_occurrences(&member.positions, &member.list, member.postings[candidate])
            member += 1

    cdef f64 count_of(self, Lists lists, i64 candidate) except -1 nogil:
        """How many places start the phrase. From each, every term is taken as early as may be."""
        if self.count == 1:
            return count_at(&self.members[0].list, self.members[0].postings[candidate])
        cdef Member* first = self.members
        cdef Member* member
        cdef Member* unread = first + 1
        cdef i64 start, position, wanted, spare, before = -1, total = 0
        read_member(first, lists, candidate)
        for start in range(first.found.size):
            position = position_at(&first.found, start)
            if position == before:
                continue
            before, spare, member = position, self.slop, first + 1
            while spare >= 0 and member < first + self.count:
                if member == unread:
                    read_member(member, lists, candidate)
                    unread += 1
                wanted = position + member.gap
                position = position_at(&member.found, member.at)
                while position < wanted:
                    member.at += 1
                    if member.at >= member.found.size:
                        return total
                    position = position_at(&member.found, member.at)
                spare, member = spare - (position - wanted), member + 1
            total += spare >= 0
        return total


cdef inline int read_member(Member* member, Lists lists, i64 candidate) except -1 nogil:
    member.at = 0
    return find_occurrences(
        lists.positions, &member.positions, &member.list, member.postings[candidate], &member.found
    )
