cimport cython
from cpython.object cimport PyObject

from termspace._base._growable cimport Buffer
from termspace._base._types cimport f32, f64, i64, u32, u64
from termspace.postings._layout cimport List
from termspace.query._matcher cimport Matcher
from termspace.query._nodes cimport Node
from termspace.scoring._query cimport Query
from termspace.scoring._segment cimport SegmentScorer
from termspace.scoring._units cimport Unit, Units

cdef enum:
    BATCH = 1024  # candidates that are weighed at a time
    ROOM = BATCH + 16

cdef enum Form:
    LISTED  # a term's list
    TALLIED  # documents with the values that they have been given
    PHRASED  # the list of a phrase's rarest term, in one section
    DEFERRED  # a prefix's many short lists, to be tallied once it is known which postings matter

# Some documents in which a clause may count.
cdef struct Source:
    Form form
    List list
    i64 first  # its place among the tallies; or a phrase's section
    i64 size
    i64 clause
    f32 factor  # the query's weight
    f64 bound  # it adds no more than this to a score
    bint has_levels  # its list's levels, times the factor, bound what it adds
    bint was_spent  # by the rehearsal
    bint is_spent  # all its documents have been dealt with

# What one unit, or all the plain units of one term, add to a score: the best of its sources.
cdef struct Clause:
    PyObject* unit  # NULL if it is plain
    i64 first, last  # sources
    bint is_required
    bint is_phrase
    f64 rest  # the most that the clauses after it add


@cython.final
cdef class Clauses:
    cdef Units units
    cdef Matcher matcher
    cdef SegmentScorer scorer
    cdef Query query
    cdef Buffer term_memory, source_memory, clause_memory, tallied_documents, tallied_values
    cdef Source* sources
    cdef Clause* each  # in the order of summing
    cdef i64 count, source_count
    cdef f64 lowest  # the sum of what the clauses can take away from a score
    cdef i64 deferred  # that source, or -1
    cdef bint is_exhaustive
    cdef list counts  # if not None: each (unit, edits, count) tallied in the one allowed document

    # What `find` gives:
    cdef u32[ROOM] holders
    cdef f32[ROOM] values

    cdef int open(self, const u64* within) except -1 nogil
    cdef Source* add_source(self, Form form, i64 size, f32 factor, f64 bound) except NULL nogil
    cdef void add_clause(self, PyObject* unit, i64 first, i64 last, bint required) noexcept nogil
    cdef int open_node(self, Node node, const u64* within) except -1 nogil
    cdef int open_phrase(self, Unit unit) except -1 nogil
    cdef i64 open_long_lists(self, Unit unit) except -1 nogil
    cdef int tally_deferred(self, const u64* within, const u64* also, f64 least) except -1 nogil
    cdef int tally(self, Unit unit, u32 edits, const u64* within, const u64* also) except -1 nogil
    cdef f64 highest_weight(self, const List* list) noexcept nogil
    cdef f64 bound_of(self, const Clause* clause) noexcept nogil
    cdef u32 least_level(self, const List* list, f32 factor, f64 least) noexcept nogil
    cdef i64 read(self, const Source* source, i64 window, f64 least) except -1 nogil
    cdef i64 find(
        self, const Clause* clause, const u32* candidates, i64 size, bint is_exact
    ) except -1 nogil
    cdef i64 find_in(self, const Source* source, const u32* candidates, i64 size) except -1 nogil
    cdef i64 find_phrase(
        self, const Clause* clause, const u32* candidates, i64 size, bint is_exact
    ) except -1 nogil
