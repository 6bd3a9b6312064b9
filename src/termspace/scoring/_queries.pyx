"""A batch of queries on its way from text to weighted, prepared terms."""

from collections.abc import Mapping
from numbers import Integral, Real

import numpy as np

cimport cython
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.float cimport FLT_MAX
from libc.math cimport fabs, sqrt
from libc.stdlib cimport qsort

from termspace._base._strings cimport compare
from termspace.scoring._term cimport Term
from termspace.weighting._shapes cimport Idf, Local, idf_weight, local_weight

cdef enum:
    FEW = 32


@cython.final
cdef class Queries:
    def __init__(self, list queries not None, analyze, first=None):
        """Errors count queries from `first`; None stands for a lone query."""
        self.count, self.names = len(queries), []
        self.starts = <i64*> PyMem_Calloc(self.count + 1, sizeof(i64))
        self.is_weighted = <char*> PyMem_Calloc(self.count + 1, 1)
        if not self.starts or not self.is_weighted:
            raise MemoryError
        cdef list given = []
        cdef i64 number, at, used = 0
        for number, query in enumerate(queries):
            if isinstance(query, str):
                self.names.extend(analyze(query))
            else:
                label = "the query" if first is None else f"query {first + number}"
                self.is_weighted[number] = take_terms(query, label, self.names, given)
            self.needs_weights |= not self.is_weighted[number]
            self.starts[number + 1] = len(self.names)
            self.longest = max(self.longest, len(self.names) - self.starts[number])
        self.entries = <Entry*> PyMem_Calloc(len(self.names) + 1, sizeof(Entry))
        if not self.entries:
            raise MemoryError
        for number in range(self.count):
            for at in range(self.starts[number], self.starts[number + 1]):
                self.entries[at].value = given[used] if self.is_weighted[number] else 1
                used += self.is_weighted[number]

    def __dealloc__(self):
        PyMem_Free(self.entries)
        PyMem_Free(self.starts)
        PyMem_Free(self.is_weighted)

    def resolve(self, dict terms not None):
        """Take what prepared terms there are, and return the names still wanted."""
        cdef dict wanted = {}
        cdef i64 at
        for at in range(len(self.names)):
            if not self.entries[at].term:
                term = terms.get(self.names[at])
                if term is None:
                    wanted[self.names[at]] = None
                else:
                    self.names[at], self.entries[at].term = <Term?> term, <PyObject*> term
        return list(wanted)

    def lacking(self):
        """Once resolved, the count of each (query, term) that the collection lacks."""
        cdef dict counts = {}
        cdef i64 query, at
        for query in range(self.count):
            for at in range(self.starts[query], self.starts[query + 1]):
                if not self.entries[at].term:
                    key = query, self.names[at]
                elif not (<Term> self.entries[at].term).df:
                    key = query, (<Term> self.entries[at].term).name
                else:
                    continue
                counts[key] = counts.get(key, 0) + 1
        return counts

    def arrange(self):
        """Count each query's known terms, and put them in the order in which scores are summed."""
        cdef i64 query, first = 0, last
        for query in range(self.count):
            last = self.starts[query + 1]
            self.starts[query + 1] = self.collapse(query, first, last, self.starts[query])
            first = last

    cdef i64 collapse(self, i64 query, i64 first, i64 last, i64 to) noexcept:
        cdef i64 at, end = to
        for at in range(first, last):
            if self.entries[at].term and (<Term> self.entries[at].term).df:
                self.entries[end] = self.entries[at]
                end += 1
        if end == to:
            return to
        sort(self.entries + to, end - to)
        for at in range(to + 1, end):
            if rarest_first(self.entries + at, self.entries + to):
                to += 1
                self.entries[to] = self.entries[at]
            else:
                self.entries[to].value += self.entries[at].value
        return to + 1

    def columns(self):
        """Where each query starts; and each entry's tf, df, cf and width in bytes."""
        cdef i64 query, at, size = self.starts[self.count]
        all_starts, table = np.empty(self.count + 1, np.int64), np.empty((4, size))
        cdef i64[::1] starts = all_starts
        cdef f64[:, ::1] rows = table
        starts[0] = 0
        for query in range(self.count):
            starts[query + 1] = self.starts[query + 1]
            for at in range(self.starts[query], self.starts[query + 1]):
                rows[0, at] = 1 if self.is_weighted[query] else self.entries[at].value
                rows[1, at] = (<Term> self.entries[at].term).df
                rows[2, at] = (<Term> self.entries[at].term).cf
                rows[3, at] = (<Term> self.entries[at].term).width
        return all_starts, table[0], table[1], table[2], table[3]

    def weigh(self, const f64[::1] weights):
        """Put weights in place of counts."""
        cdef i64 query, at
        for query in range(self.count):
            if not self.is_weighted[query]:
                for at in range(self.starts[query], self.starts[query + 1]):
                    self.entries[at].value = weights[at]

    def weigh_by_shape(self, f64 documents, Local local, Idf idf, int order):
        cdef Entry* entry
        cdef i64 query, at
        for query in range(self.count):
            if not self.is_weighted[query]:
                for at in range(self.starts[query], self.starts[query + 1]):
                    entry = &self.entries[at]
                    entry.value = local_weight(local, entry.value) * idf_weight(
                        idf, documents, (<Term> entry.term).df
                    )
                self.normalise(query, order)

    def scale_given_to_unit_length(self):
        cdef i64 query
        for query in range(self.count):
            self.normalise(query, 2 * self.is_weighted[query])

    cdef void normalise(self, i64 query, int order) noexcept:
        cdef f64 norm = 0, weight
        cdef i64 at
        for at in range(self.starts[query], self.starts[query + 1] if order else 0):
            weight = self.entries[at].value
            norm += weight * weight if order == 2 else fabs(weight)
        for at in range(self.starts[query], self.starts[query + 1] if norm else 0):
            self.entries[at].value /= sqrt(norm) if order == 2 else norm

    def vectors(self):
        """Each query as a mapping of term to weight, in the order of summing."""
        cdef i64 query, at
        return [
            {
                (<Term> self.entries[at].term).name: self.entries[at].value
                for at in range(self.starts[query], self.starts[query + 1])
            }
            for query in range(self.count)
        ]


cdef bint take_terms(query, str label, list names, list weights) except -1:
    """Append a token list's or a mapping's terms. Returns whether they came with weights."""
    if isinstance(query, dict) or isinstance(query, Mapping):
        for name, weight in query.items():
            if not isinstance(name, str):
                if not isinstance(name, Integral):
                    raise TypeError(f"{label} has the term {name!r}, which is not a str")
                name = str(name)  # a column of a matrix of given weights
            if type(weight) is not float and not isinstance(weight, Real):
                raise TypeError(f"{label} weighs {name!r} by {weight!r}, which is not a number")
            if not abs(float(weight)) <= FLT_MAX:
                raise ValueError(f"{label} weighs {name!r} by {weight}, not a finite float32")
            names.append(name)
            weights.append(weight)
        return True
    if not isinstance(query, (list, tuple, np.ndarray)):
        raise TypeError(
            f"{label} is {type(query).__name__}; a query is a str, a list of tokens, "
            "or a mapping of term to weight"
        )
    for name in query:
        if not isinstance(name, str):
            raise TypeError(f"{label} has the token {name!r}, which is not a str")
        names.append(name)
    return False


cdef inline void sort(Entry* entries, i64 size) noexcept:
    cdef i64 at, to
    cdef Entry entry
    if size > FEW:
        qsort(entries, size, sizeof(Entry), rarest_first)
        return
    for at in range(1, size):
        entry, to = entries[at], at
        while to and rarest_first(entries + to - 1, &entry) > 0:
            entries[to] = entries[to - 1]
            to -= 1
        entries[to] = entry


cdef inline int rarest_first(const void* left, const void* right) noexcept nogil:
    cdef PyObject* a = (<const Entry*> left).term
    cdef PyObject* b = (<const Entry*> right).term
    if (<Term> a).df != (<Term> b).df:
        return 1 if (<Term> a).df > (<Term> b).df else -1
    return compare((<Term> a).text, (<Term> a).width, (<Term> b).text, (<Term> b).width)
