from termspace._base._types cimport f32, i16, i64, u16, u32
from termspace.postings._cursor cimport OVERRUN, SLOTS, Blocks
from termspace.scoring._query cimport Query
from termspace.scoring._top cimport Top

cdef enum:
    PLACES = 65536
    STRIDE = 1024  # candidates finished together, in the first-level cache

cdef struct Candidates:
    u32[STRIDE] documents
    f32[STRIDE] scores  # so far
    int[STRIDE] bounds

# Memory is touched only as it is used.
cdef struct Batch:
    Blocks blocks
    i16[SLOTS + 1] remaining  # for each slot, the most that the terms yet to come add, in steps
    u16[SLOTS + 1] lanes  # a bit for each document that may be a hit, and is yet to be finished
    u16[SLOTS + 1] alive  # the slots in which some document still has a chance
    i64 alive_size
    u32[SLOTS + 1] chosen
    f32[PLACES] scores  # for each document
    i16[PLACES] bounds
    Candidates candidates
    # The postings at hand.
    u16[PLACES + OVERRUN] places
    u32[PLACES + OVERRUN] positions
    u32[PLACES] documents
    f32[PLACES] weights
    u32[STRIDE] holders

cdef int score_batch(Query* query, Batch* batch, Top* top) except -1 nogil
