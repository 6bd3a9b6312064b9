"""The leaves of a query that add to scores, and their weights.

A *unit* is such a leaf. It is *plain* if it is a term that counts wherever the query matches, and
so could be left to the kernel. The query's vector is that of all its units' terms, as if they
were typed plainly.
"""

cimport cython
from cpython.sequence cimport PySequence_Fast_ITEMS
from libc.stdlib cimport free
from libc.string cimport memset

from termspace._base._growable cimport append, reserve
from termspace._base._strings cimport compare
from termspace.query._nodes cimport BONUS, BOOL, MUST, MUST_NOT, PHRASE, TERM
from termspace.query._phrases cimport Sequence
from termspace.query._sections cimport Range
from termspace.scoring._queries cimport Entry

from termspace.query._words import PAIR_WEIGHT
from termspace.query.values import MAX_BOOST

cdef enum:
    FLAT_CLAUSES = 32  # with more, matching by bitmaps costs less than probing each clause

cdef f64 MOST_BOOST = MAX_BOOST
cdef f64 MOST_BONUS = PAIR_WEIGHT * MAX_BOOST  # so that a pair keeps its share of capped words
cdef object split = str.split
cdef Queries NO_TERMS = Queries([[]], split)


@cython.final
cdef class Unit:
    def __dealloc__(self):
        free(self.factors.data)


cdef i64 place_of(Queries query, Node term) noexcept:
    cdef i64 at
    cdef const Entry* entry
    for at in range(query.starts[1]):
        entry = &query.entries[at]
        if not compare(entry.text, entry.width, term.text, term.width):
            return at
    return -1


def order_of(Unit unit):
    """Phrases come last, so that their positions need be read only after all else is known."""
    return unit.node.kind == PHRASE, unit.df


cdef class Units:
    def __init__(self, scorer, Tree tree not None):
        self.scorer, self.tree, self.is_in_place = scorer, tree, scorer.is_in_place
        self.units, self.others, self.is_union = [], [], True
        tree.expand(tree.root)
        self.add_units(tree.root, tree.root.boost, False)
        cdef Unit unit
        cdef list own = []
        cdef i64 at
        cdef bint are_weights_own = True
        self.has_only_pairs = bool(self.others) and self.is_in_place and not scorer.has_offsets
        for unit in self.units:
            if not (unit.is_bonus or unit.node.is_given):
                own += unit.terms
            are_weights_own &= unit.is_bonus or unit.is_plain and unit.boost == 1
            are_weights_own &= not unit.node.is_given
            self.has_only_pairs &= unit.is_plain or unit.is_bonus
        self.plain = self.own = scorer.weigh(Queries([own], split))
        self.own_terms = own
        if self.others and len(self.others) == len(self.units):
            self.plain = NO_TERMS if not scorer.has_offsets else Queries([[]], split)
        elif not are_weights_own:
            self.plain = scorer.weigh(Queries([self.vector(True)], split))
        for at in range(self.plain.starts[1]):
            self.has_only_pairs &= self.plain.entries[at].value >= 0
        self.is_plain_union = self.is_union and not self.others
        self.weigh_others()
        self.find_required()

    def __dealloc__(self):
        free(self.required.data)

    cdef int add_units(self, Node node, f64 boost, bint is_narrowed) except -1:
        cdef Node child
        cdef Unit unit
        cdef f64 product
        cdef bint narrows
        if node.kind == BOOL:
            self.is_union &= node.is_union
            for child in node.children:
                if child.role != MUST_NOT:
                    product = boost * child.boost
                    if not child.is_given:
                        product = min(product, MOST_BONUS if child.role == BONUS else MOST_BOOST)
                    narrows = child.kind == BOOL and child.role != MUST and not child.is_union
                    self.add_units(child, product, is_narrowed or narrows)
                    node.has_non_plain |= child.has_non_plain
            return 0
        unit = Unit.__new__(Unit)
        unit.node, unit.boost, unit.is_narrowed = node, boost, is_narrowed
        node.unit = <PyObject*> unit
        node.has_non_plain = is_narrowed or node.kind != TERM or node.field >= 0
        unit.is_bonus, unit.is_plain = node.role == BONUS, not node.has_non_plain
        if node.kind == TERM:
            unit.terms = [node.name]
        elif node.kind == PHRASE:
            unit.terms = [child.name for child in node.children]
        else:
            unit.terms = [] if node.commonest is None else [node.commonest]
        self.units.append(unit)
        self.term_count += len(unit.terms)
        if not unit.is_plain:
            self.others.append(unit)
        return 0

    cdef int weigh_others(self) except -1:
        cdef Unit unit
        cdef f32 factor
        cdef dict places = None
        cdef Range chosen
        for unit in self.others:
            unit.weighted = self.weights(unit)
            for term, weight in unit.weighted:
                factor = weight
                self.has_only_pairs &= factor >= 0
                append(&unit.factors, &factor, sizeof(f32))
                if unit.node.kind != PHRASE and not unit.node.is_given:
                    places = places or {name: at for at, name in enumerate(self.shares)}
                    unit.df = self.own.entries[<i64> places[term]].df
            if unit.node.kind == PHRASE:
                chosen = self.tree.sections.of_positions(unit.node.field)
                unit.sequences = [
                    Sequence.__new__(Sequence) for _ in range(chosen.last - chosen.first)
                ]
                unit.each_sequence = PySequence_Fast_ITEMS(unit.sequences)
        if len(self.others) > 1 and not self.has_only_pairs:
            self.others.sort(key=order_of)
        self.each_other, self.other_count = PySequence_Fast_ITEMS(self.others), len(self.others)
        if self.others and self.scorer.has_offsets:
            self.plain.tallied_weight = self.offset_weight(False)
        return 0

    cdef int find_required(self) except -1:
        """A query is *flat* if a document's own units and excluded terms say whether it matches."""
        cdef Node child, root = self.tree.root
        cdef Unit unit
        cdef i64 place, size = self.plain.starts[1]
        cdef list musts = [root] if root.kind != BOOL else []
        cdef char* required = <char*> memset(reserve(&self.required, size), 0, size)
        self.is_flat = self.is_union or max(len(self.units), root.count) <= FLAT_CLAUSES
        # A term's list may then have postings in fields that are left out.
        self.is_flat &= not self.tree.sections.is_reweighed
        for child in root.children if root.kind == BOOL else ():
            if child.role == MUST:
                musts.append(child)
                self.is_flat &= child.kind != BOOL
            elif child.role == MUST_NOT:
                self.is_flat &= child.kind == TERM and child.field < 0
        for unit in self.others if musts and root.kind == BOOL else ():
            # Any other has a tally, which costs less if the matches are known first.
            self.is_flat &= unit.node.kind == PHRASE and self.is_in_place and not unit.is_narrowed
        for child in musts if self.is_flat else ():
            (<Unit> child.unit).is_required = True
            if not (<Unit> child.unit).is_plain:
                continue
            if (place := place_of(self.plain, child)) >= 0:
                required[place] = True
            else:  # only deleted documents can hold it, and it has no clause to say so
                self.is_flat = False
        return 0

    cpdef list weights(self, Unit unit):
        """A term's weight is shared among the places where the query has it."""
        if unit.node.is_given:
            return [(unit.terms[0], unit.boost)]
        cdef dict repeats
        if self.shares is None:
            self.shares = self.own.vectors()[0]
            if len(self.shares) < len(self.own_terms):
                repeats = {}
                for term in self.own_terms:
                    repeats[term] = repeats.get(term, 0) + 1
                self.shares = {term: each / repeats[term] for term, each in self.shares.items()}
        return [
            (term, unit.boost * <f64> self.shares[term])
            for term in unit.terms if term in self.shares
        ]

    cpdef dict vector(self, plain=None):
        """The weights of the units' terms: of those `plain` or not, or of all but pairs."""
        cdef dict vector = {}
        cdef Unit unit
        for unit in self.units:
            if not unit.is_bonus if plain is None else unit.is_plain == plain:
                for term, weight in self.weights(unit):
                    vector[term] = vector.get(term, 0.0) + weight
        return vector
