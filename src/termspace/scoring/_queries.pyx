"""A batch of queries on its way from text to weighted terms."""

from collections.abc import Mapping
from numbers import Integral, Real

import numpy as np

cimport cython
from libc.float cimport FLT_MAX
from libc.math cimport fabs, sqrt
from libc.stdlib cimport calloc, free, qsort

from termspace._base._growable cimport append, reserve
from termspace._base._strings cimport compare
from termspace._base._text cimport append_utf8, decode
from termspace.analysis._pipeline cimport Pipeline
from termspace.weighting._shapes cimport Idf, Local, idf_weight, local_weight

from termspace.analysis import Analyzer

cdef enum:
    FEW = 32


@cython.final
cdef class QueryShape:
    """How a model weighs queries in a collection. `order` is that of their norm, or 0."""

    cdef f64 documents
    cdef Local local
    cdef Idf idf
    cdef int order

    def __init__(self, f64 documents, Local local, Idf idf, int order):
        self.documents, self.local, self.idf, self.order = documents, local, idf, order


@cython.final
cdef class Queries:
    def __init__(self, list queries not None, analyze, first=None):
        """Errors count queries from `first`; None stands for a lone query."""
        self.count = len(queries)
        self.starts = <i64*> calloc(self.count + 1, sizeof(i64) + 1)
        if not self.starts:
            raise MemoryError
        self.is_weighted = <char*> (self.starts + self.count + 1)
        reserve(&self.texts, 0)
        append(&self.ends, &self.texts.size, sizeof(i64))
        cdef Pipeline pipeline = analyze._pipeline if type(analyze) is Analyzer else None
        cdef list given = []
        cdef i64 number, at, used = 0
        for number, query in enumerate(queries):
            if isinstance(query, str) and pipeline is not None:
                pipeline.append_terms(query, &self.texts, &self.ends)
            elif isinstance(query, str):
                for name in analyze(query):
                    self.add_term(name)
            else:
                label = "the query" if first is None else f"query {first + number}"
                self.is_weighted[number] = self.add_given(query, label, given)
            self.needs_weights |= not self.is_weighted[number]
            self.starts[number + 1] = self.ends.size // sizeof(i64) - 1
            self.longest = max(self.longest, self.starts[number + 1] - self.starts[number])
        self.entries = <Entry*> calloc(self.starts[self.count] + 1, sizeof(Entry))
        if not self.entries:
            raise MemoryError
        cdef const i64* ends = <const i64*> self.ends.data
        cdef Entry* entry
        for number in range(self.count):
            for at in range(self.starts[number], self.starts[number + 1]):
                entry = &self.entries[at]
                entry.text, entry.width = self.texts.data + ends[at], ends[at + 1] - ends[at]
                entry.value = given[used] if self.is_weighted[number] else 1
                used += self.is_weighted[number]
        self.count_repeats()

    def __dealloc__(self):
        free(self.texts.data)
        free(self.ends.data)
        free(self.entries)
        free(self.addresses)
        free(self.starts)

    cdef int add_term(self, name) except -1:
        append_utf8(&self.texts, name)
        return append(&self.ends, &self.texts.size, sizeof(i64))

    cdef bint add_given(self, query, str label, list weights) except -1:
        """Append a token list's or a mapping's terms. Returns whether they came with weights."""
        if isinstance(query, dict) or (type(query) is not list and isinstance(query, Mapping)):
            for name, weight in query.items():
                if not isinstance(name, str):
                    if not isinstance(name, Integral):
                        raise TypeError(f"{label} has the term {name!r}, which is not a str")
                    name = str(name)  # a column of a matrix of given weights
                if type(weight) is not float and not isinstance(weight, Real):
                    raise TypeError(f"{label} weighs {name!r} by {weight!r}, which is not a number")
                if not abs(float(weight)) <= FLT_MAX:
                    raise ValueError(f"{label} weighs {name!r} by {weight}, not a finite float32")
                self.add_term(name)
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
            self.add_term(name)
        return False

    cdef void count_repeats(self) noexcept nogil:
        """Leave one entry for each distinct term of a query."""
        cdef i64 query, at, first = 0, last, end = 0
        for query in range(self.count):
            last = self.starts[query + 1]
            sort(self.entries + first, last - first)
            for at in range(first, last):
                if at > first and not in_order(self.entries + at, self.entries + end - 1):
                    self.entries[end - 1].value += self.entries[at].value
                else:
                    self.entries[end] = self.entries[at]
                    end += 1
            first, self.starts[query + 1] = last, end

    cdef void put_in_order(self) noexcept nogil:
        """That in which scores are summed, once each term's df is known."""
        cdef i64 query
        for query in range(self.count):
            sort(self.entries + self.starts[query], self.starts[query + 1] - self.starts[query])

    def drop_unknown(self):
        """Leave out the terms that no document holds."""
        cdef i64 query, at, first = 0, end = 0
        for query in range(self.count):
            for at in range(first, self.starts[query + 1]):
                self.entries[end] = self.entries[at]
                end += self.entries[end].df != 0
            first, self.starts[query + 1] = self.starts[query + 1], end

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
                rows[1, at] = self.entries[at].df
                rows[2, at] = self.entries[at].cf
                rows[3, at] = self.entries[at].width
        return all_starts, table[0], table[1], table[2], table[3]

    def weigh(self, const f64[::1] weights):
        """Put weights in place of counts."""
        cdef i64 query, at
        for query in range(self.count):
            if not self.is_weighted[query]:
                for at in range(self.starts[query], self.starts[query + 1]):
                    self.entries[at].value = weights[at]

    def weigh_by_shape(self, QueryShape shape not None):
        cdef Entry* entry
        cdef i64 query, at
        for query in range(self.count):
            if not self.is_weighted[query]:
                for at in range(self.starts[query], self.starts[query + 1]):
                    entry = &self.entries[at]
                    entry.value = local_weight(shape.local, entry.value) * idf_weight(
                        shape.idf, shape.documents, entry.df
                    )
                self.normalise(query, shape.order)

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
                decode(self.entries[at].text, self.entries[at].width): self.entries[at].value
                for at in range(self.starts[query], self.starts[query + 1])
            }
            for query in range(self.count)
        ]


cdef inline void sort(Entry* entries, i64 size) noexcept nogil:
    cdef i64 at, to
    cdef Entry entry
    if size > FEW:
        qsort(entries, size, sizeof(Entry), in_order)
        return
    for at in range(1, size):
        entry, to = entries[at], at
        while to and in_order(entries + to - 1, &entry) > 0:
            entries[to] = entries[to - 1]
            to -= 1
        entries[to] = entry


cdef inline int in_order(const void* left, const void* right) noexcept nogil:
    """The rarest first; then by their bytes."""
    cdef const Entry* a = <const Entry*> left
    cdef const Entry* b = <const Entry*> right
    if a.df != b.df:
        return 1 if a.df > b.df else -1
    if a.width and b.width and a.text[0] != b.text[0]:
        return <int> a.text[0] - b.text[0]
    return compare(a.text, a.width, b.text, b.width)
