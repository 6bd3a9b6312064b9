"""A structured query's units in one segment: where each may count, and what it adds there.

Terms' lists, a prefix's long lists and phrases are read only for the candidates that are asked
about. Whatever else counts is *tallied* beforehand: a term in one field, a prefix's other words, a
unit that counts only where the clause around it matches, and under overlays all but plain terms.
"""

import numpy as np

cimport cython
from libc.math cimport INFINITY
from libc.stdlib cimport free
from libc.string cimport memset

from termspace._base._growable cimport append, reserve
from termspace._base._intrinsics cimport any_u32
from termspace._base._search cimport count_below
from termspace.postings._layout cimport LEVELS, SHORT, SHORT_BELOW, WINDOW_BITS, has_block_levels
from termspace.postings._lists cimport Lists
from termspace.postings._live cimport LiveLists
from termspace.query._candidates cimport find_in_array, find_in_list
from termspace.query._nodes cimport BOOL, FUZZY, LEFT_OUT, MUST, MUST_NOT, PHRASE, PREFIX, Variant
from termspace.query._phrases cimport AT_MOST, EXACT, Sequence
from termspace.query._reaching cimport read_reaching
from termspace.query._sections cimport Range
from termspace.scoring._queries cimport Entry
from termspace.scoring._query cimport Term
from termspace.scoring._weigher cimport Weigher, weigh, weigh_given, weigh_rungs
from termspace.weighting._shapes cimport damped

EDIT_DISCOUNT = 0.5  # for each edit
cdef f32[3] DISCOUNTS = [1, EDIT_DISCOUNT, EDIT_DISCOUNT ** 2]

cdef enum:
    LONG_FROM = 256  # postings; a prefix's list is long if it also has this share of them all:
    LONG_SHARE = 16
    MASKED_SHARE = 64  # if it has masks, in which a document is found sooner
    DEFERRED_FROM = 2000  # postings in its other lists


cdef inline f32 total_factor(Unit unit) noexcept nogil:
    cdef f32 total = 0
    cdef i64 at
    for at in range(unit.factors.size // sizeof(f32)):
        total += (<f32*> unit.factors.data)[at]
    return total


cdef inline bint has_negative_factor(Unit unit) noexcept nogil:
    cdef i64 at
    for at in range(unit.factors.size // sizeof(f32)):
        if (<f32*> unit.factors.data)[at] < 0:
            return True
    return False


cdef inline void apply_factors(
    Unit unit, f32 discount, const f32* weights, i64 stride, i64 size, f32* values
) noexcept nogil:
    """The sum over a unit's terms, each of whose weights start `stride` after the one before."""
    cdef i64 term, at
    cdef f32 factor
    memset(values, 0, size * sizeof(f32))
    for term in range(unit.factors.size // sizeof(f32)):
        factor = (<f32*> unit.factors.data)[term] * discount
        for at in range(size):
            values[at] += factor * weights[term * stride + at]


cdef int weigh_by_formula(
    Clauses self, Unit unit, u32 edits, i64 size, f32* values
) except -1 with gil:
    """The values of the tally that the matcher has just made."""
    cdef const f32[:, ::1] rows = self.units.weigh_counts(
        [term for term, _ in unit.weighted],
        np.frombuffer(self.matcher.listed.data[:size * sizeof(u32)], np.uint32) + self.query.base,
        np.frombuffer(self.matcher.counts.data[:size * sizeof(f64)]).copy(),
    )
    apply_factors(unit, DISCOUNTS[edits], &rows[0, 0], size, size, values)
    return 0


@cython.final
cdef class Clauses:
    def __dealloc__(self):
        free(self.term_memory.data)
        free(self.source_memory.data)
        free(self.clause_memory.data)
        free(self.tallied_documents.data)
        free(self.tallied_values.data)

    cdef int open(self, const u64* within) except -1 nogil:
        """Make the clauses, once the matcher has entered a segment. Only `within` will be asked."""
        cdef const Entry* entries = self.units.plain.entries
        cdef i64 at, other = 0, others = self.units.other_count, size = self.units.plain.starts[1]
        cdef PyObject** units = self.units.each_other
        cdef Term* term = <Term*> reserve(&self.term_memory, size * sizeof(Term))
        self.each = <Clause*> reserve(&self.clause_memory, (size + others) * sizeof(Clause))
        self.count = self.source_count = self.source_memory.size = 0
        self.tallied_documents.size = self.tallied_values.size = 0
        self.query.terms, self.lowest, self.deferred = term, 0, -1
        self.scorer.load(entries, size, self.matcher.segment, &self.query)
        self.open_node(self.units.tree.root, within)
        for at in range(size + 1):
            while other < others and (at == size or (
                (<Unit> units[other]).df < entries[at].df
                and (<Unit> units[other]).node.kind != PHRASE
            )):
                self.add_clause(
                    units[other], (<Unit> units[other]).first_source,
                    (<Unit> units[other]).last_source, (<Unit> units[other]).is_required,
                )
                other += 1
            if at < size and entries[at].addresses[self.matcher.segment].df:
                self.add_source(
                    LISTED, term.list.size, term.weight,
                    max(term.weight * term.highest[LEVELS - 1], term.weight * term.lowest, 0),
                ).list = term.list
                self.lowest += min(
                    term.weight * term.highest[LEVELS - 1], term.weight * term.lowest, 0
                )
                self.add_clause(
                    NULL, self.source_count - 1, self.source_count, self.units.required.data[at]
                )
                term += 1
        return 0

    cdef Source* add_source(self, Form form, i64 size, f32 factor, f64 bound) except NULL nogil:
        cdef Source* source = <Source*> reserve(&self.source_memory, sizeof(Source))
        source.form, source.size, source.factor, source.bound = form, size, factor, bound
        source.has_levels = form == LISTED and factor > 0
        source.is_spent, self.sources = False, <Source*> self.source_memory.data
        self.source_memory.size += sizeof(Source)
        self.source_count += 1
        return source

    cdef void add_clause(self, PyObject* unit, i64 first, i64 last, bint required) noexcept nogil:
        cdef i64 at
        for at in range(first, last):
            self.sources[at].clause = self.count
        self.each[self.count] = Clause(
            unit, first, last, required, unit != NULL and (<Unit> unit).node.kind == PHRASE, 0
        )
        self.count += 1

    cdef int open_node(self, Node node, const u64* within) except -1 nogil:
        """Give sources to the units under a node that are not plain, where they count."""
        cdef i64 at, rest, used = self.matcher.used
        cdef f32 factor
        cdef u64* narrowed
        if not node.has_non_plain:
            return 0
        if node.kind == BOOL:
            if node is not self.units.tree.root and node.role != MUST and not node.is_union:
                narrowed = self.matcher.take()
                self.matcher.add(node, within, narrowed)
                within = narrowed
            for at in range(node.count):
                if (<Node> node.items[at]).role != MUST_NOT:
                    self.open_node(<Node> node.items[at], within)
            self.matcher.used = used
            return 0
        cdef bint is_read_late = self.units.is_in_place and not (
            self.is_exhaustive or (<Unit> node.unit).is_narrowed
            or has_negative_factor(<Unit> node.unit)
        )
        (<Unit> node.unit).first_source = self.source_count
        if not node.most or not (<Unit> node.unit).factors.size:
            pass
        elif is_read_late and node.kind == PHRASE and not node.is_counted:
            self.open_phrase(<Unit> node.unit)
        else:
            for at in range(node.first_variant, node.last_variant):
                (<Variant*> node.variants.data)[at].least_level = 0
                (<Variant*> node.variants.data)[at].needs_repeats = False
            rest = self.open_long_lists(<Unit> node.unit) if is_read_late else 0
            if node.kind == PREFIX and rest > DEFERRED_FROM and self.deferred < 0:
                self.deferred, factor = self.source_count, total_factor(<Unit> node.unit)
                self.add_source(
                    DEFERRED, rest, factor, factor * self.highest_weight(NULL) if factor else 0
                )
            else:
                for at in range(1 + node.leeway * (node.kind == FUZZY)):
                    self.tally(<Unit> node.unit, at, within, NULL)
        (<Unit> node.unit).last_source = self.source_count
        return 0

    cdef int open_phrase(self, Unit unit) except -1 nogil:
        cdef Range chosen = self.matcher.sections.of_positions(unit.node.field)
        cdef i64 section, at
        cdef void* sequence
        cdef Source* source
        cdef f64 weight
        for section in range(chosen.first, chosen.last):
            sequence = unit.each_sequence[section - chosen.first]
            if not (<Sequence> sequence).open(
                unit.node, <Lists> (<LiveLists> self.matcher.lists[section]).lists, not section
            ):
                continue
            weight = self.highest_weight(NULL)
            # Only whole documents' lists have levels; with slop, only the first word bounds it.
            for at in range(0 if section else 1 if unit.node.leeway else unit.node.count):
                weight = min(weight, self.highest_weight(&(<Sequence> sequence).members[at].list))
            source = self.add_source(
                PHRASED, (<Sequence> sequence).by_size[0].list.size, total_factor(unit),
                total_factor(unit) * weight if total_factor(unit) else 0,
            )
            source.list, source.first = (<Sequence> sequence).by_size[0].list, section
            source.has_levels = not section and not unit.node.leeway and source.factor > 0
        return 0

    cdef i64 open_long_lists(self, Unit unit) except -1 nogil:
        """Returns the postings of its other lists."""
        cdef Variant* variant
        cdef i64 at, df, longest = 0, postings = 0
        cdef List list
        cdef f32 factor
        for at in range(unit.node.first_variant, unit.node.last_variant):
            df = (<Variant*> unit.node.variants.data)[at].address.df
            postings, longest = postings + df, max(longest, df)
        cdef i64 rest = postings
        for at in range(unit.node.first_variant, unit.node.last_variant):
            variant = <Variant*> unit.node.variants.data + at
            df = variant.address.df
            if variant.section or df < max(min(postings // MASKED_SHARE, longest), <i64> LONG_FROM):
                continue
            self.matcher.open_variant(variant, &list)
            if has_block_levels(&list) or df * LONG_SHARE >= postings or df == longest:
                factor = total_factor(unit) * DISCOUNTS[variant.edits]
                self.add_source(LISTED, df, factor, factor * self.highest_weight(&list)).list = list
                variant.least_level, rest = LEFT_OUT, rest - df
                longest = postings if df == longest else longest  # one of that size is enough
        return rest

    cdef int tally_deferred(self, const u64* within, const u64* also, f64 least) except -1 nogil:
        """Tally its postings that may add `least`, and all those in any documents `also` given."""
        cdef Source deferred = self.sources[self.deferred]
        cdef PyObject* unit = self.each[deferred.clause].unit
        cdef Variant* variant
        cdef List list
        cdef i64 at, count = self.source_count
        cdef const Weigher* weigher = self.query.weigher
        # No document that holds a word has a measure under 1.
        cdef f64 once = damped(weigher.damping, weigher.locals[0], 1) if weigher.x else INFINITY
        cdef bint needs_repeats = deferred.factor * once < least
        needs_repeats &= not self.matcher.sections.fields
        for at in range((<Unit> unit).node.first_variant, (<Unit> unit).node.last_variant):
            variant = <Variant*> (<Unit> unit).node.variants.data + at
            variant.needs_repeats = needs_repeats
            if least > deferred.bound and variant.least_level != LEFT_OUT:
                variant.least_level = LEVELS
            elif least > 0 and variant.address.df >= SHORT_BELOW:
                if not variant.section and variant.least_level != LEFT_OUT:
                    self.matcher.open_variant(variant, &list)
                    variant.least_level = self.least_level(&list, deferred.factor, least)
        self.tally(<Unit> unit, 0, also if also and least > deferred.bound else within, also)
        if self.source_count > count:  # the new source takes the deferred one's place
            self.sources[self.deferred] = self.sources[count]
            self.sources[self.deferred].clause = deferred.clause
            self.source_count, self.source_memory.size = count, count * sizeof(Source)
        else:
            self.sources[self.deferred].is_spent = True
        self.deferred = -1
        return 0

    cdef int tally(self, Unit unit, u32 edits, const u64* within, const u64* also) except -1 nogil:
        cdef i64 at, size = self.matcher.tally(unit.node, edits, within, also)
        if not size:
            return 0
        cdef const u32* documents = <const u32*> self.matcher.listed.data
        cdef f64* counts = <f64*> self.matcher.counts.data
        cdef i64 first = self.tallied_values.size // sizeof(f32)
        cdef f32* values = <f32*> reserve(&self.tallied_values, 2 * size * sizeof(f32))
        if (<Lists> self.scorer.lists).weighted:  # its "counts" are the weights that were given
            for at in range(size):
                values[at] = total_factor(unit) * <f32> counts[at]
        elif self.units.is_in_place:
            weigh_given(self.query.weigher, counts, documents, size, values + size)
            apply_factors(unit, DISCOUNTS[edits], values + size, 0, size, values)
        else:
            weigh_by_formula(self, unit, edits, size, values)
        if self.counts is not None:
            with gil:
                self.counts.append((unit, edits, counts[0]))
        cdef f32 low = 0, high = 0
        for at in range(size):
            low, high = min(low, values[at]), max(high, values[at])
        self.tallied_values.size += size * sizeof(f32)
        append(&self.tallied_documents, documents, size * sizeof(u32))
        self.add_source(TALLIED, size, total_factor(unit), high).first = first
        self.lowest += low
        return 0

    cdef f64 highest_weight(self, const List* list) noexcept nogil:
        """Of any posting in one of the segment's own lists; or for NULL, of any count at all."""
        cdef f32[LEVELS] highest
        if list and list.kind != SHORT:
            weigh_rungs(self.query.weigher, list, highest)
            return highest[LEVELS - 1]
        if self.query.weigher.damping.saturates:
            return self.query.weigher.damping.gain + self.query.weigher.damping.delta
        return INFINITY

    cdef f64 bound_of(self, const Clause* clause) noexcept nogil:
        """The most that it adds to a document that is in no spent source; -1 if none is left."""
        cdef f64 bound = -1
        cdef i64 at
        for at in range(clause.first, clause.last):
            if not self.sources[at].is_spent:
                bound = max(bound, self.sources[at].bound)
        return bound

    cdef u32 least_level(self, const List* list, f32 factor, f64 least) noexcept nogil:
        """The lowest at which a posting may add so much; LEVELS if none may."""
        cdef f32[LEVELS] highest
        cdef u32 level = 0
        if least > 0 and list.kind != SHORT:
            weigh_rungs(self.query.weigher, list, highest)
            while level < LEVELS and <f64> factor * highest[level] < least:
                level += 1
        return level

    cdef i64 read(self, const Source* source, i64 window, f64 least) except -1 nogil:
        """Put its documents in a window in the matcher's `listed`, and return their number.

        Those to which it adds less than `least` may be left out.
        """
        cdef u32* out = self.matcher.room_to_list()
        cdef u32 level = 0
        if source.form != TALLIED:
            if source.has_levels:
                level = self.least_level(&source.list, source.factor, least)
            return read_reaching(&source.list, window, level, out)
        cdef const any_u32* documents = <const any_u32*> self.tallied_documents.data + source.first
        cdef const f32* values = <const f32*> self.tallied_values.data + source.first
        cdef i64 at, size = 0
        for at in range(
            count_below(documents, source.size, window << WINDOW_BITS, 1),
            count_below(documents, source.size, (window + 1) << WINDOW_BITS, 1),
        ):
            out[size] = documents[at]
            size += (values[at] >= least) | (values[at] < 0)
        return size

    cdef i64 find(
        self, const Clause* clause, const u32* candidates, i64 size, bint is_exact
    ) except -1 nogil:
        """Set `holders` to the indexes of the candidates in which a clause counts, and `values` to
        what it adds to them. Returns their number. Unless exact, a phrase gives bounds.
        """
        cdef i64 at, each, found = 0, left = 0
        cdef const Source* source = NULL
        cdef f32[BATCH] best
        cdef f32 value
        for each in range(clause.first, clause.last):
            if not self.sources[each].is_spent and self.sources[each].form != DEFERRED:
                source, left = &self.sources[each], left + 1
        if not left:
            return 0
        if source.form == PHRASED:
            return self.find_phrase(clause, candidates, size, is_exact)
        if left == 1:
            return self.find_in(source, candidates, size)
        cdef f32 sign = -1 if source.factor < 0 else 1  # it is the document's weight that is best
        for at in range(size):
            best[at] = -INFINITY
        for each in range(clause.first, clause.last):
            if not self.sources[each].is_spent and self.sources[each].form != DEFERRED:
                for at in range(self.find_in(&self.sources[each], candidates, size)):
                    best[self.holders[at]] = max(best[self.holders[at]], sign * self.values[at])
        for at in range(size):
            value = best[at]
            self.holders[found], self.values[found] = at, sign * value
            found += value > -INFINITY
        return found

    cdef i64 find_in(self, const Source* source, const u32* candidates, i64 size) except -1 nogil:
        cdef u32[ROOM] positions, documents
        cdef u32* holders = self.holders
        cdef f32* values = self.values
        cdef f32 factor = source.factor
        cdef i64 at
        if source.form == TALLIED:
            size = find_in_array(
                <const u32*> self.tallied_documents.data + source.first, source.size, candidates,
                size, self.matcher.slots, holders, positions,
            )
            for at in range(size):
                values[at] = (<const f32*> self.tallied_values.data)[source.first + positions[at]]
            return size
        size = find_in_list(&source.list, candidates, size, self.matcher.slots, holders, positions)
        for at in range(size):
            documents[at] = candidates[holders[at]]
        weigh(self.query.weigher, &source.list, positions, documents, size, values)
        for at in range(size):
            values[at] *= factor
        self.query.work.postings_weighed += size
        return size

    cdef i64 find_phrase(
        self, const Clause* clause, const u32* candidates, i64 size, bint is_exact
    ) except -1 nogil:
        cdef f64[BATCH] counts
        cdef u32[BATCH] documents
        cdef f32[BATCH] weights
        cdef i64 at, section, found = 0
        cdef int first = self.matcher.sections.of_positions((<Unit> clause.unit).node.field).first
        memset(counts, 0, size * sizeof(f64))
        for at in range(clause.first, clause.last):
            section = self.sources[at].first
            if not self.sources[at].is_spent:
                (<Sequence> (<Unit> clause.unit).each_sequence[section - first]).add_counts(
                    <Lists> (<LiveLists> self.matcher.lists[section]).lists, candidates, size,
                    self.matcher.slots, EXACT if is_exact else AT_MOST,
                    self.matcher.sections.weights[section], counts,
                )
        for at in range(size):
            self.holders[found], documents[found], counts[found] = at, candidates[at], counts[at]
            found += counts[found] > 0
        weigh_given(self.query.weigher, counts, documents, found, weights)
        apply_factors(<Unit> clause.unit, 1, weights, 0, found, self.values)
        return found
