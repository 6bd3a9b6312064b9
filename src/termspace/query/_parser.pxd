from termspace.query._nodes cimport Node
from termspace.query._words cimport Wording


cdef Node read_typed(parsed, Wording wording, int field, bint with_pairs)
