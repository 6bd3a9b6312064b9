"""The top k of a structured query, by MaxScore (Turtle and Flood, 1995) a source at a time.

Take the source with the fewest documents for its weight, score those in full, and call it spent.
No document that is left holds it, so stop when a required clause is spent, or when the others
together cannot reach the threshold. For `+tennis +elbow` that is after the rarer word's list.

Candidates go through the clauses in batches, and drop out once their bounds fall short. A phrase
is first bounded by the least count of its words. Its positions are then read for the highest
bounds first, until those are under the threshold. Where only long lists of plain terms are left,
the kernel ranks the remaining matches, since it passes over whole blocks.
"""

import numpy as np

cimport cython
from libc.float cimport FLT_EPSILON, FLT_MIN
from libc.math cimport INFINITY, fabs
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from termspace._base._buffers cimport memory_of
from termspace._base._growable cimport Buffer, reserve
from termspace._base._types cimport f32, f64, i64, u8, u16, u32, u64
from termspace.postings._layout cimport BLOCK_BITS, WINDOW_BITS, List, pieces_of
from termspace.postings._lists cimport Lists
from termspace.query._bitmaps cimport add_documents, count_documents, holds, list_documents, mark
from termspace.query._candidates cimport find_in_list
from termspace.query._matcher cimport Matcher, give_back_matcher, take_matcher
from termspace.query._nodes cimport BOOL, MUST_NOT, Node
from termspace.scoring._clauses cimport BATCH, DEFERRED, ROOM, Clause, Clauses, Source
from termspace.scoring._query cimport Query, check_magnitude, with_offset
from termspace.scoring._quickselect cimport select
from termspace.scoring._top cimport Top, drain, lowest_float32_from, make_key, offer, reset, settle
from termspace.scoring._units cimport Units

cdef enum:
    FIRST_BATCH = 128  # they double up to BATCH, so that there soon is a threshold
    WAITING = 4 * BATCH  # candidates whose phrases are yet to be read
    FIRST_WAITING = 256  # while there is no threshold
    FEW_MATCHES = 4096  # so few are all scored, as one source
    MANY_CLAUSES = 32  # with more, all the sources that are not plain are taken as one
    KERNEL_FROM = 8000  # postings in a plain source, beside KERNEL_FOR_A_HIT for each hit wanted
    KERNEL_FOR_A_HIT = 16
    SIEVE_SHARE = 8  # a term in fewer documents than 1 in so many is looked for before any weighing
    KEPT_BYTES = 1 << 24  # a ranker that has needed more is not used again

cdef struct Candidates:
    i64 size
    u32* documents
    f32* scores  # so far
    f32* gains  # the most that phrases add
    u8* are_held  # whether a clause is known to count

cdef list idle_rankers = []
cdef object empty = np.empty, UINT32 = np.dtype(np.uint32), FLOAT32 = np.dtype(np.float32)


cdef inline void copy(Candidates* to, i64 place, const Candidates* source, i64 at) noexcept nogil:
    to.documents[place], to.scores[place] = source.documents[at], source.scores[at]
    to.gains[place], to.are_held[place] = source.gains[at], source.are_held[at]


cdef inline void keep_reaching(Candidates some, f64 least, i64* size) noexcept nogil:
    cdef i64 at, kept = 0
    if least == -INFINITY:
        return
    for at in range(some.size):
        copy(&some, kept, &some, at)
        kept += some.scores[kept] + some.gains[kept] >= least
    size[0] = kept


cdef int lay_out(Candidates* some, Buffer* memory, i64 room) except -1:
    some.documents = <u32*> reserve(memory, room * (3 * sizeof(u32) + 1))
    some.scores, some.gains = <f32*> some.documents + room, <f32*> some.documents + 2 * room
    some.are_held = <u8*> (some.documents + 3 * room)
    return 0


@cython.final
cdef class Ranker:
    """One thread's memory, kept from search to search."""

    cdef Clauses clauses
    cdef Matcher matcher
    cdef Buffer key_memory, batch_memory, waiting_memory, order, exclusions
    cdef Top top
    cdef Candidates batch, waiting
    cdef u64[WAITING] keys
    cdef const u64* within  # the documents that are still wanted
    cdef u64* unseen  # the same, once they are a copy that may be changed
    cdef u64* hopeful  # during a rehearsal
    cdef const List* sieve  # a required term that rules out most of a source's documents
    cdef f32 safe_threshold  # that a rehearsal has found
    cdef i64 batch_size
    cdef bint has_phrases
    cdef bint has_lacked_hits  # after reading some phrases
    cdef f64 allowance  # the most that a document earns apart from its clauses
    cdef f64 offset_magnitude

    def __cinit__(self):
        self.clauses = Clauses()
        lay_out(&self.batch, &self.batch_memory, ROOM)
        lay_out(&self.waiting, &self.waiting_memory, WAITING + 1)

    def __dealloc__(self):
        free(self.key_memory.data)
        free(self.batch_memory.data)
        free(self.waiting_memory.data)
        free(self.order.data)
        free(self.exclusions.data)

    cdef f64 needed(self) noexcept nogil:
        """What a bound on the clauses' sum must reach. See `rounding_allowance` for the margin."""
        cdef f64 least = max(self.top.threshold, self.safe_threshold)
        if self.clauses.is_exhaustive or least == INFINITY:
            return least if least == INFINITY else -INFINITY
        if self.clauses.query.boosts:
            least = (
                least - FLT_MIN
            ) / self.clauses.query.most_boost if least > 1e-30 else -INFINITY
        return least - self.allowance - FLT_MIN - (self.clauses.units.term_count + 11) * (
            2 * FLT_EPSILON * (fabs(least) + self.offset_magnitude - self.clauses.lowest)
        )

    cdef const u64* rank_segment(self, const u64* within, bint is_filtered) except? NULL nogil:
        """Offer a segment's matches, but for those returned, which are left to the kernel."""
        cdef bint is_flat = self.clauses.units.is_flat and not self.clauses.is_exhaustive
        cdef u64* bits
        if not self.clauses.units.tree.root.most:
            return NULL
        self.exclusions.size = 0
        if is_flat:
            self.open_exclusions(self.clauses.units.tree.root)
        else:
            within = self.matches(within)
        self.clauses.open(within)
        check_magnitude(self.clauses.query.magnitude * max(self.clauses.query.most_boost, 1))
        cdef bint are_few = self.clauses.is_exhaustive or (is_filtered or not is_flat) and (
            count_documents(within, self.matcher.words) <= min(<i64> FEW_MATCHES, self.postings())
        )
        if self.clauses.deferred >= 0 and (are_few or self.clauses.count > MANY_CLAUSES):
            self.clauses.tally_deferred(within, NULL, 0)
        if are_few:
            self.scan_set(within)
            return NULL
        if self.clauses.count > MANY_CLAUSES:
            bits = self.scan_all_but_plain(within)
        else:
            bits = self.scan_sources(within)
        return self.matches(bits) if bits and is_flat and not self.clauses.units.is_union else bits

    cdef int rank_given(self, const u32* matches, i64 size, const u64* within) except -1 nogil:
        """Offer those that are in the segment."""
        cdef u32* documents = self.matcher.room_to_list()
        cdef i64 at, kept = 0
        for at in range(size):
            documents[kept] = matches[at] - self.clauses.scorer.base
            kept += documents[kept] < self.matcher.span
        if kept:
            self.exclusions.size = 0
            self.clauses.open(within)
            self.scan_all(documents, kept, within)
        return 0

    cdef u64* matches(self, const u64* within) except NULL nogil:
        cdef u64* bits = self.matcher.take()
        self.matcher.add(self.clauses.units.tree.root, within, bits)
        return bits

    cdef int open_exclusions(self, Node root) except -1 nogil:
        cdef i64 at
        for at in range(root.count if root.kind == BOOL else 0):
            if (<Node> root.items[at]).role == MUST_NOT and (<Node> root.items[at]).most:
                (<Lists> self.clauses.scorer.lists).open(
                    &(<Node> root.items[at]).address, <List*> reserve(
                        &self.exclusions, sizeof(List)
                    )
                )
                self.exclusions.size += sizeof(List)
        return 0

    cdef i64 postings(self) noexcept nogil:
        cdef i64 at, total = 0
        for at in range(self.clauses.source_count):
            total += self.clauses.sources[at].size
        return total

    # Sources

    cdef f64 plan(self) except? -2 nogil:
        """Order the clauses for `sift`. Returns the most that they add; -1 if nothing can match.

        Required phrases come first, since they rule out the most, and other phrases last.
        """
        cdef Clause** order = <Clause**> reserve(
            &self.order, (self.clauses.count + 1) * sizeof(void*)
        )
        cdef Clause* clause
        cdef i64 turn, at, size = 0
        cdef f64 total = 0, deferred = 0
        if self.clauses.deferred >= 0:  # no candidate is given this, so it is always still to come
            deferred = self.clauses.sources[self.clauses.deferred].bound
        self.has_phrases = False
        for turn in range(2):
            for at in range(self.clauses.count):
                clause = &self.clauses.each[at]
                if self.clauses.bound_of(clause) < 0:
                    if clause.is_required:
                        return -1
                elif (clause.is_phrase and clause.is_required) != turn:
                    order[size], size = clause, size + 1
                    self.has_phrases |= clause.is_phrase
        order[size] = NULL
        for at in range(size - 1, -1, -1):
            order[at].rest = total + deferred
            total += self.clauses.bound_of(order[at])
        return total if size else -1

    cdef Source* next_source(self) noexcept nogil:
        cdef Source* sources = self.clauses.sources
        cdef Source* best = NULL
        cdef Source* source
        cdef const Clause* clause
        cdef i64 at
        for at in range(self.clauses.source_count):
            source = &sources[at]
            if not source.is_spent and (
                not best or <f64> source.factor * best.size > <f64> best.factor * source.size
            ):
                best = source
        for at in range(self.clauses.source_count):  # one that ends the search is worth more
            source, clause = &sources[at], &self.clauses.each[sources[at].clause]
            if clause.is_required and clause.last - clause.first == 1:
                if source.size < best.size * (2 - self.clauses.each[best.clause].is_required):
                    best = source
        return best

    cdef bint are_only_plain_left(self) noexcept nogil:
        cdef i64 at
        for at in range(self.clauses.count):
            if self.clauses.each[at].unit and self.clauses.bound_of(&self.clauses.each[at]) >= 0:
                return False
        return True

    cdef u64* scan_sources(self, const u64* within) except? NULL nogil:
        """Returns the documents that are left for the kernel, if any."""
        self.within, self.unseen = within, NULL
        if self.clauses.deferred >= 0:
            self.rehearse()
        cdef Source* source = self.source_worth_reading()
        while source:
            if source.size > KERNEL_FROM + KERNEL_FOR_A_HIT * self.top.k:
                if self.are_only_plain_left():
                    return self.own_unseen()
            self.spend(source)
            source = self.source_worth_reading()
        return NULL

    cdef Source* source_worth_reading(self) except? NULL nogil:
        return self.next_source() if self.plan() >= max(self.needed(), 0) else NULL

    cdef u64* own_unseen(self) except NULL nogil:
        if not self.unseen:
            self.unseen = self.copy_of(self.within)
            self.within = self.unseen
        return self.unseen

    cdef f64 needed_of(self, const Source* source) noexcept nogil:
        """What it must add to a document for that to have a chance."""
        cdef f64 rest = 0
        cdef i64 at
        for at in range(self.clauses.count):
            if at != source.clause:
                rest += max(self.clauses.bound_of(&self.clauses.each[at]), 0)
        return self.needed() - rest

    cdef int spend(self, Source* source) except -1 nogil:
        cdef const Clause* clause = &self.clauses.each[source.clause]
        cdef bint is_last = clause.is_required and clause.last - clause.first == 1
        cdef i64 window, at, size
        cdef const u32* documents
        cdef u64* unseen = NULL if is_last else self.own_unseen()
        self.sieve = self.sieve_for(source)
        for window in range(pieces_of(self.matcher.span, WINDOW_BITS)):
            size = self.clauses.read(source, window, self.needed_of(source))
            documents = <const u32*> self.matcher.listed.data
            self.scan(documents, size, self.within)
            for at in range(size if unseen else 0):
                unseen[documents[at] >> 6] &= ~(<u64> 1 << (documents[at] & 63))
        self.finish()
        source.is_spent, self.sieve = True, NULL
        return 0

    cdef const List* sieve_for(self, const Source* source) noexcept nogil:
        """The rarest other required term, if so few hold it that it should be looked for first."""
        cdef const Clause* clause
        cdef i64 at
        for at in range(self.clauses.count):
            clause = &self.clauses.each[at]
            if clause.is_required and not clause.unit and at != source.clause:
                source = &self.clauses.sources[clause.first]
                return &source.list if source.size * SIEVE_SHARE < self.matcher.span else NULL
        return NULL

    cdef int rehearse(self) except -1 nogil:
        """Tally the deferred source only where it matters.

        A search without it gives scores that are too low, and so a threshold that is safe. The
        documents that it might lift over that are *hopeful*, and are then scored in earnest.
        """
        cdef Top earnest = self.top
        cdef const u64* within = self.within
        cdef u64* hopeful = self.matcher.take()
        cdef i64 at
        self.top.keys, self.hopeful = self.top.keys + 2 * self.top.k + 1, hopeful
        reset(&self.top, max(earnest.threshold, self.safe_threshold))
        cdef Source* source = self.source_worth_reading()
        while source and source.form != DEFERRED:
            self.spend(source)
            source = self.source_worth_reading()
        self.safe_threshold, self.top, self.hopeful = self.top.threshold, earnest, NULL
        cdef u64* unseen = self.own_unseen()
        for at in range(self.matcher.words if self.clauses.count == 1 else 0):
            unseen[at] = within[at] & ~hopeful[at]
        # If it is the only clause, a hopeful document has no need of its weaker postings either.
        self.clauses.tally_deferred(
            within, hopeful if self.clauses.count > 1 else NULL,
            self.needed_of(source) if source else INFINITY,
        )
        for at in range(self.clauses.source_count):
            source = &self.clauses.sources[at]
            source.was_spent, source.is_spent = source.is_spent, source.form == DEFERRED
        self.scan_set(hopeful)
        for at in range(self.clauses.source_count):
            self.clauses.sources[at].is_spent = self.clauses.sources[at].was_spent
        return 0

    cdef u64* copy_of(self, const u64* bits) except NULL nogil:
        return <u64*> memcpy(self.matcher.take(), bits, self.matcher.words * sizeof(u64))

    cdef u64* scan_all_but_plain(self, const u64* within) except NULL nogil:
        """Returns the other documents."""
        cdef u64* bits = self.matcher.take()
        cdef const Source* source
        cdef i64 at, window, size
        for at in range(self.clauses.source_count):
            source = &self.clauses.sources[at]
            if self.clauses.each[source.clause].unit and not source.is_spent:
                for window in range(pieces_of(self.matcher.span, WINDOW_BITS)):
                    size = self.clauses.read(source, window, -INFINITY)
                    add_documents(<const u32*> self.matcher.listed.data, size, within, bits)
        self.scan_set(bits)
        for at in range(self.matcher.words):
            bits[at] = within[at] & ~bits[at]
        return bits

    cdef int scan_set(self, const u64* bits) except -1 nogil:
        cdef u32* documents = self.matcher.room_to_list()
        cdef i64 size = list_documents(bits, self.matcher.words, documents)
        while size and documents[size - 1] >= self.matcher.span:  # a set may be padded with ones
            size -= 1
        return self.scan_all(documents, size, bits)

    cdef int scan_all(self, const u32* documents, i64 size, const u64* within) except -1 nogil:
        if self.plan() >= 0:
            self.scan(documents, size, within)
            self.finish()
        return 0

    # Candidates

    cdef int scan(self, const u32* documents, i64 size, const u64* within) except -1 nogil:
        """Take more candidates, which follow those taken since `finish`."""
        cdef u32* out = self.batch.documents
        cdef i64 at, kept, last, first = 0
        while first < size:
            kept = self.batch.size
            last = min(size, first + self.batch_size - kept)
            for at in range(first, last):
                out[kept] = documents[at]
                kept += holds(within, documents[at])
            self.batch.size, first = kept, last
            if 2 * kept >= self.batch_size:
                self.take_batch()
        return 0

    cdef int take_batch(self) except -1 nogil:
        cdef i64 at
        self.batch_size = min(2 * self.batch_size, <i64> BATCH)
        # While a lone phrase has too few matches for a threshold, bounds would rule nothing out.
        cdef bint is_exact = self.has_lacked_hits and not self.top.is_full
        is_exact &= self.clauses.count == 1
        self.sift(is_exact)
        if is_exact or not self.has_phrases:
            return self.offer_batch()
        for at in range(self.batch.size):
            copy(&self.waiting, self.waiting.size + at, &self.batch, at)
        self.waiting.size, self.batch.size = self.waiting.size + self.batch.size, 0
        if self.waiting.size > (WAITING - BATCH if self.top.is_full else FIRST_WAITING):
            self.read_phrases()
        return 0

    cdef int finish(self) except -1 nogil:
        if self.batch.size:
            self.take_batch()
        return self.read_phrases()

    cdef int sift(self, bint is_exact) except -1 nogil:
        """Add each clause to the batch, and leave only those that may match and reach the top."""
        cdef Candidates* batch = &self.batch
        cdef Clause** clause = <Clause**> self.order.data
        cdef f64 needed = self.needed()
        cdef i64 at, found = 0
        if self.sieve:
            self.keep_holders(self.sieve)
        memset(batch.scores, 0, batch.size * sizeof(f32))
        memset(batch.gains, 0, batch.size * sizeof(f32))
        memset(batch.are_held, 0, batch.size)
        while clause[0] and batch.size:
            found += self.add(clause[0], is_exact or not clause[0].is_phrase)
            # Among many rare clauses, a pass over the batch for each would be most of the work.
            if needed - clause[0].rest > self.clauses.lowest and (
                self.clauses.count <= MANY_CLAUSES or found > batch.size or not clause[1]
            ):
                keep_reaching(batch[0], needed - clause[0].rest, &batch.size)
                found = 0
            clause += 1
        for at in range(self.exclusions.size // sizeof(List)):
            self.exclude(<List*> self.exclusions.data + at)
        return 0

    cdef i64 add(self, const Clause* clause, bint is_exact) except -1 nogil:
        """Returns the number of candidates in which it counts."""
        cdef Candidates batch = self.batch
        cdef i64 at, found = self.clauses.find(clause, batch.documents, batch.size, is_exact)
        cdef const u32* holders = self.clauses.holders
        cdef const f32* values = self.clauses.values
        cdef f32* sums = batch.scores if is_exact else batch.gains
        if clause.is_required and found < batch.size:
            for at in range(found):
                copy(&batch, at, &batch, holders[at])
            batch.size = self.batch.size = found
        if found == batch.size:
            for at in range(found):
                sums[at] += values[at]
            memset(batch.are_held, True, found * is_exact)
            return found
        for at in range(found):
            sums[holders[at]] += values[at]
            batch.are_held[holders[at]] |= is_exact
        return found

    cdef void keep_holders(self, const List* list) noexcept nogil:
        cdef u32* documents = self.batch.documents
        cdef u32[ROOM] holders, positions
        cdef i64 at
        self.batch.size = find_in_list(
            list, documents, self.batch.size, self.matcher.slots, holders, positions
        )
        for at in range(self.batch.size):
            documents[at] = documents[holders[at]]

    cdef void exclude(self, const List* list) noexcept nogil:
        cdef Candidates batch = self.batch
        cdef u32[ROOM] holders, positions
        cdef i64 at, kept = 0, passed = 0, found = find_in_list(
            list, batch.documents, batch.size, self.matcher.slots, holders, positions
        )
        if found:
            holders[found] = BATCH
            for at in range(batch.size):
                copy(&batch, kept, &batch, at)
                kept, passed = kept + (holders[passed] != at), passed + (holders[passed] == at)
            self.batch.size = kept

    cdef int read_phrases(self) except -1 nogil:
        """Finish the waiting candidates in growing rounds, those with the highest bounds first."""
        cdef Candidates* waiting = &self.waiting
        cdef i64 at, taken, left, wanted = min(self.top.k + 2, <i64> BATCH)
        cdef u64 cut
        cdef bint is_taken
        while waiting.size:
            cut = taken = left = 0
            if waiting.size > min(wanted + wanted // 4, <i64> BATCH):
                for at in range(waiting.size):
                    self.keys[at] = self.key_of(at)
                cut = select(self.keys, waiting.size, wanted - 1)
            for at in range(waiting.size):
                is_taken = self.key_of(at) >= cut
                copy(&self.batch, taken, waiting, at)
                copy(waiting, left, waiting, at)
                taken, left = taken + is_taken, left + (not is_taken)
            self.batch.size, waiting.size = taken, left
            for at in range(self.clauses.count):
                if self.clauses.each[at].is_phrase and self.batch.size:
                    self.add(&self.clauses.each[at], True)
            self.offer_batch()
            if not self.hopeful:
                keep_reaching(waiting[0], self.needed(), &waiting.size)
            self.has_lacked_hits = not self.top.is_full
            wanted = min(wanted + wanted // 2 if self.top.is_full else 6 * wanted, <i64> BATCH)
        return 0

    cdef inline u64 key_of(self, i64 at) noexcept nogil:
        return make_key(self.waiting.scores[at] + self.waiting.gains[at], at)

    cdef int offer_batch(self) except -1 nogil:
        cdef const Query* query = &self.clauses.query
        cdef Candidates batch = self.batch
        cdef i64 at
        cdef f32 score
        for at in range(batch.size):
            if batch.are_held[at]:
                score = with_offset(query, batch.scores[at], batch.documents[at])
                check_magnitude(fabs(score))
                offer(&self.top, score, query.base + batch.documents[at])
        # A lone clause adds only its best, so a document that the rest would lift is found there.
        cdef f64 least = self.needed() if self.clauses.count == 1 else -INFINITY
        for at in range(batch.size if self.hopeful else 0):
            if batch.scores[at] >= least:
                mark(self.hopeful, batch.documents[at])
        self.batch.size = 0
        settle(&self.top)
        return 0


def rank(Units units not None, i64 k, allowed, f64 min_score, prune, among=None, list counts=None):
    """The top k documents and their scores. With `prune` False, every match is scored in full.

    Any ascending documents that they are to be `among` must all be matches.
    """
    scorer = units.scorer
    k = min(k, <i64> scorer.collection.snapshot.documents)
    if not k:
        return empty(0, UINT32), empty(0, FLOAT32)
    cdef Ranker ranker = idle_rankers.pop() if idle_rankers else Ranker()
    cdef Clauses clauses = ranker.clauses
    cdef Matcher matcher = take_matcher(units.tree.sections, True)
    ranker.matcher = clauses.matcher = matcher
    clauses.units, clauses.is_exhaustive, clauses.counts = units, prune is False, counts
    ranker.top.k, ranker.batch_size = k, min(FIRST_BATCH + k, <i64> BATCH)
    ranker.top.keys = <u64*> reserve(&ranker.key_memory, 2 * (2 * k + 1) * sizeof(u64))
    ranker.safe_threshold, ranker.has_lacked_hits = -INFINITY, False
    reset(&ranker.top, lowest_float32_from(min_score))
    cdef const f32* offsets = set_offsets(ranker, units)
    cdef const u16* wanted = units.tree.bits_of(allowed)
    cdef i64 given_count = 0 if among is None else len(among)
    cdef const u32* given = <const u32*> memory_of(among) if given_count else NULL
    cdef const u64* left
    cdef i64 at, segment = 0, first = 0
    for_kernel = None
    for clauses.scorer in scorer.segments:
        clauses.query.offsets = offsets + clauses.scorer.base if offsets else NULL
        with nogil:
            left = matcher.enter(units.tree.root, segment, wanted + first if wanted else NULL)
            if among is None:
                left = ranker.rank_segment(left, wanted != NULL)
            else:
                ranker.rank_given(given, given_count, left)
                left = NULL
        if left and units.plain.starts[1]:
            if for_kernel is None:
                for_kernel = np.zeros(units.tree.sections.blocks, np.uint16)
            memcpy(
                <u16*> memory_of(for_kernel) + first, left,
                pieces_of(matcher.span, BLOCK_BITS) * sizeof(u16),
            )
        segment, first = segment + 1, first + pieces_of(matcher.span, BLOCK_BITS)
    give_back_matcher(matcher)
    if for_kernel is not None:
        _, documents, scores = scorer.search(
            units.plain, k, for_kernel, ranker.top.threshold, prune
        )
        for at in range(len(scores) if ranker.top.size else 0):
            offer(&ranker.top, (<f32*> memory_of(scores))[at], (<u32*> memory_of(documents))[at])
    if for_kernel is None or ranker.top.size:
        k = min(k, ranker.top.size)
        documents, scores = empty(k, UINT32), empty(k, FLOAT32)
        if k:
            drain(&ranker.top, <u32*> memory_of(documents), <f32*> memory_of(scores))
    clauses.units = clauses.scorer = clauses.counts = clauses.matcher = ranker.matcher = None
    if KEPT_BYTES >= max(
        ranker.key_memory.capacity, clauses.term_memory.capacity, clauses.tallied_values.capacity
    ):
        idle_rankers.append(ranker)
    return documents, scores


cdef const f32* set_offsets(Ranker ranker, Units units) except? NULL:
    """Weigh documents' offsets as the kernel would, and return them if there are any."""
    cdef Query* query = &ranker.clauses.query
    ranker.allowance = ranker.offset_magnitude = query.offset_weight = 0
    if not units.scorer.has_offsets:
        return NULL
    cdef i64 at
    query.offset_weight = units.plain.tallied_weight
    for at in range(units.plain.starts[1]):
        query.offset_weight += <f32> units.plain.entries[at].value
    extremes = [query.offset_weight * each for each in units.scorer.offset_range]
    ranker.allowance, ranker.offset_magnitude = max(extremes), max(map(abs, extremes))
    return <const f32*> memory_of(units.scorer.offsets)
