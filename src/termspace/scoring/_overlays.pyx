"""Weights and levels for a weighting that a segment's own levels cannot serve.

The model's formula weighs a term's postings when it is first searched. The results lie over
the term's lists, which still say where its documents are.
"""

from collections import OrderedDict

cimport cython
from cpython.object cimport PyObject
from libc.stdlib cimport free, malloc
from libc.string cimport memset

from termspace._base._text cimport decode
from termspace._base._types cimport u32
from termspace.postings._dictionary cimport Address
from termspace.postings._layout cimport LEVELS, SHORT, level_bytes
from termspace.postings._levels cimport Leveller
from termspace.postings._lists cimport Lists
from termspace.scoring._queries cimport Entry, Queries

cdef enum:
    OVERHEAD = 256  # the objects that hold a term's overlays in the cache


@cython.final
@cython.no_gc
cdef class Overlays:
    """Those of one term."""

    def __dealloc__(self):
        free(self.each)


def make_overlays(list segments, list names, postings, const f64[::1] weights, const f64[::1] cf):
    """Those of each term. A segment is its lists and its base, or None if it needs none.

    The postings are those of the segments that do, with deleted documents.
    """
    cdef const i64[::1] starts = postings.starts
    cdef const u32[::1] documents = postings.documents
    cdef Leveller leveller = Leveller()
    cdef Overlays overlays
    cdef i64 term, number, at = 0
    cdef u32 base
    cdef List* lists = <List*> malloc(len(segments) * sizeof(List))
    if not lists:
        raise MemoryError
    made = []
    try:
        for term, name in enumerate(names):
            overlays, at = lay_over(segments, name, lists), starts[term]
            overlays.cf = cf[term]
            for number, segment in enumerate(segments):
                if lists[number].size:
                    base = segment[1]
                    with nogil:
                        overlays.each[number].lowest = narrow(&weights[at], &lists[number])
                        if lists[number].kind != SHORT:
                            leveller.set_levels(
                                &lists[number], &documents[at], base, <f32*> lists[number].weights
                            )
                    at += lists[number].size
            made.append(overlays)
    finally:
        free(lists)
    return made


cdef Overlays lay_over(list segments, str name, List* lists):
    """Open a term's list in each segment, and point it at an overlay that is yet to be filled."""
    cdef bytes text = name.encode("utf-8", "surrogatepass")
    cdef Overlays overlays = Overlays.__new__(Overlays)
    cdef i64 number, count = len(segments)
    cdef Address address
    overlays.nbytes = count * sizeof(Overlay)
    for number, segment in enumerate(segments):
        lists[number].size = 0
        if segment is not None:
            (<Lists?> segment[0]).dictionary.find(text, len(text), &address)
            if address.df:
                (<Lists> segment[0]).open(&address, &lists[number])
                overlays.nbytes += bytes_for(&lists[number])
    overlays.each = <Overlay*> malloc(overlays.nbytes)
    if not overlays.each:
        raise MemoryError
    memset(overlays.each, 0, count * sizeof(Overlay))
    cdef u8* room = <u8*> (overlays.each + count)
    for number in range(count):
        if lists[number].size:
            point_at(room, &lists[number], &overlays.each[number])
            room += bytes_for(&lists[number])
    overlays.nbytes += OVERHEAD + len(name)
    return overlays


cdef inline i64 bytes_for(const List* list) noexcept nogil:
    return (4 * list.size + 2 * LEVELS * (list.kind != SHORT) + level_bytes(list) + 3) & -4


cdef inline void point_at(u8* room, List* list, Overlay* overlay) noexcept nogil:
    memset(room + 4 * list.size, 0, bytes_for(list) - 4 * list.size)
    overlay.weights = <any_f32*> room
    if list.kind != SHORT:
        overlay.ladder = list.ladder = <any_u16*> (room + 4 * list.size)
        overlay.levels = list.levels = <u8*> (list.ladder + LEVELS)
    list.weights = overlay.weights


cdef inline f32 narrow(const f64* weights, List* list) noexcept nogil:
    """Write them as the list's, and return the lowest if that is under 0."""
    cdef f32* narrowed = <f32*> list.weights
    cdef f32 lowest = 0
    cdef i64 at, negatives = 0
    for at in range(list.size):
        narrowed[at] = <f32> weights[at]
        negatives += weights[at] < 0
    for at in range(list.size if negatives else 0):
        lowest = min(lowest, narrowed[at])
    return lowest


@cython.final
cdef class Cache:
    """The overlays of one snapshot's weightings, within a limit in bytes. It needs no lock: a
    search holds its own, and a race at worst weighs a term twice.
    """

    cdef readonly i64 nbytes
    cdef i64 limit
    cdef object terms  # by a weighting's prefix and the term's bytes, the oldest first

    def __init__(self, limit):
        self.limit, self.terms = min(limit, 2 ** 62), OrderedDict()

    def attach(self, Queries queries not None, bytes prefix, dict made=None):
        """Give the queries' terms the overlays that there are. Returns the df of those without."""
        cdef dict missing = {}
        cdef Overlays overlays
        cdef Entry* entry
        cdef i64 at
        if queries.held is None:
            queries.held = []
        for at in range(queries.starts[queries.count]):
            entry = &queries.entries[at]
            if entry.overlays or not entry.df:
                continue
            if made is None:
                overlays = (<dict> self.terms).get(prefix + entry.text[:entry.width])
            else:
                overlays = made[decode(entry.text, entry.width)]
            if overlays is None:
                missing[decode(entry.text, entry.width)] = entry.df
            else:
                queries.held.append(overlays)
                entry.overlays, entry.cf = <PyObject*> overlays, overlays.cf
                overlays.was_used = made is None
        return missing

    def keep(self, bytes prefix, dict made):
        """Over the limit, the oldest terms go, but for those used since they were last passed."""
        cdef Overlays overlays
        for name, overlays in made.items():
            key = prefix + str.encode(name, "utf-8", "surrogatepass")
            if self.terms.setdefault(key, overlays) is overlays:
                self.nbytes += overlays.nbytes
        while self.nbytes > self.limit:
            key, overlays = self.terms.popitem(False)
            if overlays.was_used:
                overlays.was_used, self.terms[key] = False, overlays
            else:
                self.nbytes -= overlays.nbytes
