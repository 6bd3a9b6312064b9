"""A prepared term: its live postings under one weighting, laid out for the kernel."""

cimport cython
from cpython.mem cimport PyMem_RawFree, PyMem_RawMalloc
from libc.float cimport FLT_MAX
from libc.math cimport fabs

cdef enum:
    OVERHEAD = 320  # the object, its name twice, and its place in a dict


@cython.final
cdef class Term:
    def __dealloc__(self):
        PyMem_RawFree(self.postings.documents)


def prepare(
    list names, const i64[::1] starts, const u32[::1] documents, const f64[::1] weights,
    const f64[::1] df, const f64[::1] cf,
):
    """The terms by name, or None if a weight is no finite float32."""
    cdef dict terms = {}
    cdef Term term
    cdef i64 number, size, at
    for number, name in enumerate(names):
        term = terms[name] = Term.__new__(Term)
        term.name = str.__str__(name)
        term.utf8 = term.name.encode("utf-8", "surrogatepass")
        term.text = term.utf8
        term.width = len(term.utf8)
        term.df, term.cf = df[number], cf[number]
        size = term.postings.size = starts[number + 1] - starts[number]
        term.bytes = OVERHEAD + 2 * len(term.utf8) + 8 * size
        if not size:
            continue
        term.postings.documents = <u32*> PyMem_RawMalloc(8 * size)
        if not term.postings.documents:
            raise MemoryError
        term.postings.weights = <f32*> (term.postings.documents + size)
        term.postings.lowest = term.postings.highest = <f32> weights[starts[number]]
        for at in range(size):
            if not fabs(weights[starts[number] + at]) <= FLT_MAX:
                return None
            term.postings.documents[at] = documents[starts[number] + at]
            term.postings.weights[at] = <f32> weights[starts[number] + at]
            term.postings.lowest = min(term.postings.lowest, term.postings.weights[at])
            term.postings.highest = max(term.postings.highest, term.postings.weights[at])
    return terms
