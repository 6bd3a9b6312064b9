"""Counts a phrase, or a lone term, in one section: documents first, and only then positions."""

cimport cython
from libc.stdlib cimport free, qsort
from libc.string cimport memcpy

from termspace._base._growable cimport reserve
from termspace.postings._cursor cimport OVERRUN, count_at
from termspace.postings._dictionary cimport Address
from termspace.postings._positions cimport find_occurrences, position_at, prefetch_occurrences
from termspace.query._candidates cimport find_in_list
from termspace.query._nodes cimport PHRASE

from termspace.segments import fields

cdef i64 ITEM_GAP = fields.ITEM_GAP


cdef int rarest_first(const void* left, const void* right) noexcept nogil:
    return <int> (<Member**> left)[0].list.size - <int> (<Member**> right)[0].list.size


@cython.final
cdef class Sequence:
    def __dealloc__(self):
        free(self.memory.data)

    cdef bint open(self, Node node, Lists lists, bint is_whole) except -1 nogil:
        """Returns whether the section has all its terms. Of whole documents, the nodes know."""
        cdef i64 at, size = node.count if node.kind == PHRASE else 1
        cdef void* term
        cdef Address address
        self.members = <Member*> reserve(
            &self.memory, size * (sizeof(Member) + 2 * sizeof(Member*))
        )
        self.by_size = <Member**> (self.members + size)
        self.count, self.slop, self.has_positions = size, node.leeway, False
        for at in range(size):
            term = <void*> node.items[at] if node.kind == PHRASE else <void*> node
            address = (<Node> term).address
            if not is_whole:
                lists.dictionary.find((<Node> term).text, (<Node> term).width, &address)
            if not address.df:
                return False
            lists.open(&address, &self.members[at].list)
            self.members[at].term, self.members[at].position = address.term, (<Node> term).position
            self.by_size[at] = self.by_size[size + at] = &self.members[at]
        qsort(self.by_size, size, sizeof(Member*), rarest_first)
        self.in_turn = self.by_size + size if self.slop else self.by_size
        for at in range(1, size):
            if self.members[at].position - self.members[at - 1].position + self.slop >= ITEM_GAP:
                return False
            self.in_turn[at].gap = self.in_turn[at].position - self.in_turn[at - 1].position
        return True

    cdef int add_counts(
        self, Lists lists, const u32* candidates, i64 size, u16* slots, Precision precision,
        f64 weight, f64* counts,
    ) except -1 nogil:
        """Add its count in each of the ascending candidates, times the weight."""
        cdef u32[STRIDE + OVERRUN] holders
        cdef i64 at, each, found, first = 0
        cdef Member* members = self.members
        cdef Member* member
        cdef f64 least
        while first < size:
            found = self.locate(candidates + first, min(size - first, <i64> STRIDE), slots, holders)
            if members.list.weights:  # an index of given weights has no counts, and no phrases
                for at in range(found):
                    counts[first + holders[at]] += members.list.weights[members.postings[at]]
            elif precision == AT_MOST or self.count == 1:
                for at in range(found):
                    least = count_at(&members.list, members.postings[at])
                    # With slop, several starts may share one place of a later word.
                    for each in range(1, 1 if self.slop else self.count):
                        least = min(
                            least, count_at(&members[each].list, members[each].postings[at])
                        )
                    counts[first + holders[at]] += weight * least
            elif found:
                for each in range(0 if self.has_positions else self.count):
                    lists.positions.open(members[each].term, &members[each].positions)
                self.has_positions = True
                for each in range(2):  # most candidates fail on these
                    member = self.in_turn[each]
                    for at in range(found):
                        prefetch_occurrences(&member.positions, &member.list, member.postings[at])
                for at in range(found):
                    counts[first + holders[at]] += weight * self.count_of(
                        lists, at, 1 if precision == ANY else -1
                    )
            first += STRIDE
        return 0

    cdef i64 locate(self, const u32* candidates, i64 size, u16* slots, u32* holders) noexcept nogil:
        """Find the candidates that hold every term, and give the members their postings."""
        cdef u32[STRIDE + OVERRUN] documents, kept
        cdef u32* postings
        cdef i64 at, each, earlier, found
        memcpy(documents, candidates, size * sizeof(u32))
        for at in range(size):
            holders[at] = at
        for each in range(self.count):
            found = find_in_list(
                &self.by_size[each].list, documents, size, slots, kept, self.by_size[each].postings
            )
            if not found:
                return 0
            if found < size:
                for at in range(found):
                    documents[at], holders[at] = documents[kept[at]], holders[kept[at]]
                for earlier in range(each):
                    postings = self.by_size[earlier].postings
                    for at in range(found):
                        postings[at] = postings[kept[at]]
            size = found
        return size

    cdef f64 count_of(self, Lists lists, i64 candidate, i64 enough) except -1 nogil:
        """How many places start the phrase. From each, every term is taken as early as may be."""
        cdef Member* first = self.in_turn[0]
        cdef Member* member
        cdef i64 start, position, wanted, spare, turn, unread = 1, before = -1, total = 0
        read_member(first, lists, candidate)
        for start in range(first.found.size):
            position = position_at(&first.found, start)
            if position == before:
                continue
            before, spare, turn = position, self.slop, 1
            while spare >= 0 and turn < self.count:
                member = self.in_turn[turn]
                if turn == unread:
                    read_member(member, lists, candidate)
                    unread += 1
                wanted = position + member.gap
                position = position_at(&member.found, member.at)
                while position < wanted:
                    member.at += 1
                    if member.at >= member.found.size:
                        return total
                    position = position_at(&member.found, member.at)
                spare, turn = spare - (position - wanted), turn + 1
            total += spare >= 0
            if total == enough:
                break
        return total


cdef inline int read_member(Member* member, Lists lists, i64 candidate) except -1 nogil:
    member.at = 0
    return find_occurrences(
        lists.positions, &member.positions, &member.list, member.postings[candidate], &member.found
    )
