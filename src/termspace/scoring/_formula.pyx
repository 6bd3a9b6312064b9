"""A built-in model's overlays, weighed straight from the lists with no arrays between.

The arithmetic is that of weighting/_shapes.pxd, so the bits are those of the NumPy formula.
"""

cimport cython
from libc.stdlib cimport free

from termspace._base._buffers cimport items_of
from termspace._base._growable cimport Buffer, reserve
from termspace._base._intrinsics cimport dispatched
from termspace._base._types cimport f32, f64, i64, u32
from termspace.postings._cursor cimport OVERRUN, read_list
from termspace.postings._gathering cimport STRIDE, Measures, gather, read_run
from termspace.postings._layout cimport SHORT, List
from termspace.postings._levels cimport Leveller
from termspace.postings._live cimport LiveLists, has_bit
from termspace.scoring._overlays cimport Overlays, lay_over
from termspace.weighting._shapes cimport (
    Damping,
    Idf,
    Likelihood,
    LocalWeights,
    augmented,
    divisor,
    idf_weight,
    likelihood_weight,
    saturated,
)

cdef enum:
    TABLED = 8  # counts, whose likelihood weights are worked out once for a term

cdef struct Term:
    f64 idf
    f64 cf
    f64[TABLED] table


@cython.final
cdef class SegmentMeasures:
    """What a formula reads of one segment's documents.

    `x` is the shape's. `by` is the largest count for SMART's a, and the divisor of its L.
    """

    cdef LiveLists live
    cdef Measures x, by
    cdef tuple held

    def __init__(self, LiveLists live not None, x=None, by=None):
        self.live, self.held = live, (x, by)
        if x is not None:
            self.x = Measures(items_of(x, live.lists.span, x.itemsize), x.itemsize)
        if by is not None:
            self.by = Measures(items_of(by, live.lists.span, by.itemsize), by.itemsize)


@cython.final
cdef class Formula:
    """Each segment has its measures, or None if it needs no overlays."""

    cdef list segments, lists
    cdef LocalWeights local  # None for a likelihood
    cdef Idf idf
    cdef Damping damping
    cdef Likelihood likelihood
    cdef f64 documents
    cdef bint is_augmented

    def __init__(self, list segments not None):
        self.segments = segments
        self.lists = [each and ((<SegmentMeasures?> each).live.lists, 0) for each in segments]

    @staticmethod
    def of_shape(list segments, shape, f64 documents):
        cdef Formula self = Formula(segments)
        self.local, self.idf = shape.tfidf.local_weights, shape.tfidf.compiled_idf
        self.damping, self.documents = shape.compiled_damping, documents
        self.is_augmented = shape.tfidf.letter == "a"
        return self

    @staticmethod
    def of_likelihood(list segments, Likelihood likelihood):
        """The segments must be the whole collection, since they give each term its cf."""
        cdef Formula self = Formula(segments)
        self.likelihood = likelihood
        return self

    def overlays(self, dict frequencies not None):
        """Those of each term, given its df."""
        cdef Workspace work = Workspace(len(self.segments))
        return {name: self.overlays_of(name, df, work) for name, df in frequencies.items()}

    cdef Overlays overlays_of(self, str name, f64 df, Workspace work):
        cdef List* lists = <List*> work.lists.data
        cdef Overlays overlays = lay_over(self.lists, name, lists)
        cdef SegmentMeasures segment
        cdef Term term
        cdef u32* documents
        cdef i64 number
        term.idf, term.cf = idf_weight(self.idf, self.documents, df), 0
        if self.local is None:
            for number, segment in enumerate(self.segments):
                if lists[number].size:
                    documents = work.read(&lists[number]) if segment.live.live else NULL
                    add_live_counts(lists[number], segment.live, documents, &term.cf)
            overlays.cf = term.cf
            for number in range(TABLED):
                term.table[number] = likelihood_weight(self.likelihood, number + 1, term.cf)
        for number, segment in enumerate(self.segments):
            if not lists[number].size:
                continue
            with nogil:
                documents = work.read(&lists[number])
                weigh(self, segment, &term, lists[number], documents)
                if lists[number].kind != SHORT:
                    work.leveller.set_levels(
                        &lists[number], documents, 0, <f32*> lists[number].weights
                    )
        return overlays


@cython.final
cdef class Workspace:
    cdef Buffer lists, documents
    cdef Leveller leveller

    def __init__(self, i64 segments):
        self.leveller = Leveller()
        reserve(&self.lists, segments * sizeof(List))

    def __dealloc__(self):
        free(self.lists.data)
        free(self.documents.data)

    cdef u32* read(self, const List* list) except NULL nogil:
        read_list(list, <u32*> reserve(&self.documents, (list.size + OVERRUN) * sizeof(u32)))
        return <u32*> self.documents.data


cdef dispatched add_live_counts(
    List list, LiveLists live, const u32* documents, f64* total
) noexcept nogil:
    """Whole numbers, so their sum is the same in any order."""
    cdef f64[STRIDE] counts, sums
    cdef i64 at, size, first = 0
    for at in range(min(list.size, <u32> STRIDE)):
        sums[at] = 0
    while first < list.size:
        size = min(list.size - first, <i64> STRIDE)
        read_run(&list, first, size, counts)
        for at in range(size if documents else 0):
            counts[at] *= has_bit(live.live, documents[first + at])
        for at in range(size):
            sums[at] += counts[at]
        first += STRIDE
    for at in range(min(list.size, <u32> STRIDE)):
        total[0] += sums[at]


cdef dispatched weigh(
    Formula self, SegmentMeasures segment, const Term* term, List list, const u32* documents
) noexcept nogil:
    cdef f64[STRIDE] values, x
    cdef f32* weights = <f32*> list.weights
    cdef Damping damping = self.damping
    cdef i64 at, size, first = 0
    while first < list.size:
        size = min(list.size - first, <i64> STRIDE)
        read_run(&list, first, size, values)
        if self.local is None:
            for at in range(size):
                values[at] = term.table[<int> values[at] - 1] if values[at] <= TABLED else (
                    likelihood_weight(self.likelihood, values[at], term.cf)
                )
        else:
            weigh_undamped(self, segment.by, term.idf, documents + first, size, values)
        if segment.x.values:
            gather(segment.x, documents + first, size, x)
            if damping.saturates:
                for at in range(size):
                    values[at] = saturated(damping, values[at], divisor(damping, x[at]))
            else:
                for at in range(size):
                    values[at] /= divisor(damping, x[at])
        for at in range(size):
            weights[first + at] = <f32> values[at]
        first += STRIDE


cdef inline void weigh_undamped(
    Formula self, Measures by, f64 idf, const u32* documents, i64 size, f64* values
) noexcept nogil:
    cdef f64[STRIDE] divisors
    cdef const f64* table = self.local.table
    cdef i64 at
    if by.values:
        gather(by, documents, size, divisors)
    if self.is_augmented:
        for at in range(size):
            values[at] = augmented(values[at], divisors[at])
    elif self.local.local.letter != c"n":
        for at in range(size):
            values[at] = table[<int> values[at] - 1] if values[at] <= 256 else (
                self.local.of(values[at])
            )
        for at in range(size if by.values else 0):
            values[at] /= divisors[at]
    for at in range(size):
        values[at] *= idf
