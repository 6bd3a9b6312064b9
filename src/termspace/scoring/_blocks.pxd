from termspace._base._types cimport f32, f64, i16, i64, u16, u32
from termspace.postings._cursor cimport OVERRUN, SLOTS, Blocks
from termspace.scoring._query cimport Query
from termspace.scoring._top cimport Top

cdef enum:
    PLACES = 65536

# The documents that are to be scored in full.
cdef struct Candidates:
    u32[PLACES] documents
    f32[PLACES] scores  # so far
    f64[PLACES] divisors
    u16[PLACES] at_place  # each one's number plus 1, or 0

# Memory is touched only as it is used.
cdef struct Batch:
    f32[PLACES] scores  # for each document
    i16[PLACES] bounds
    Candidates candidates
    u16[SLOTS + 1] numbers  # of the blocks, ascending; each is in a *slot*
    i16[SLOTS + 1] remaining  # for each slot, the most that the terms yet to come add, in steps
    u16[SLOTS + 1] lanes  # a bit for each document that may be a hit, and is yet to be finished
    u16[SLOTS + 1] alive  # the slots in which some document still has a chance
    # Pairs of u16: in stage 2 a term's mask and steps; in stage 3 a slot and some of its lanes.
    u32[SLOTS + 1] chosen
    # The postings at hand.
    u32[PLACES] documents
    f32[PLACES] weights
    u32[PLACES + OVERRUN] positions
    u32[PLACES + OVERRUN] holders
    u16[PLACES + OVERRUN] places
    Blocks blocks  # those that sparse lists are being searched for
    i64 size
    i64 alive_size

cdef int score_batch(Query* query, Batch* batch, Top* top) except -1 nogil
