cimport cython
from cpython.object cimport PyObject

from termspace._base._growable cimport Buffer
from termspace._base._types cimport f32, f64, i64
from termspace.query._nodes cimport Node
from termspace.query._tree cimport Tree
from termspace.scoring._queries cimport Queries


@cython.final
cdef class Unit:
    cdef readonly Node node
    cdef readonly list terms  # those that stand for it in the query's vector
    cdef readonly f64 boost
    cdef readonly bint is_bonus, is_plain
    cdef bint is_narrowed  # it counts only where a clause around it matches
    cdef bint is_required  # a child of the root that every match satisfies
    cdef list weighted  # (term, weight), for those of its terms that the index holds
    cdef Buffer factors  # the same weights, as f32
    cdef f64 df
    cdef list sequences  # for a phrase, one for each section
    cdef PyObject** each_sequence
    cdef i64 first_source, last_source  # in the segment that is being searched


cdef class Units:
    cdef readonly object scorer
    cdef readonly Tree tree
    cdef readonly list units
    cdef readonly Queries plain  # the plain units' terms, with their final weights
    cdef readonly bint is_union  # any one unit makes a match
    cdef readonly bint is_plain_union  # as a plain query is
    cdef readonly bint has_only_pairs  # beside the plain units, and they can only add to a score
    cdef list others  # the units that are not plain, in the order of summing
    cdef PyObject** each_other
    cdef i64 other_count, term_count
    cdef Buffer required  # a char for each of `plain`'s terms
    cdef bint is_flat  # see `find_required`
    cdef bint is_in_place  # weights come from the saved lists, and not from overlays
    cdef Queries own  # the units' terms, weighed as if typed plainly
    cdef list own_terms
    cdef dict shares  # of each of those terms' weights, for each place where the query has it

    cdef int add_units(self, Node node, f64 boost, bint is_narrowed) except -1
    cdef int weigh_others(self) except -1
    cdef int find_required(self) except -1
    cpdef list weights(self, Unit unit)
    cpdef dict vector(self, plain=*)
