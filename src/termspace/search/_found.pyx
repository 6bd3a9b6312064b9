"""The arrays behind one query's hits. In Python, making these took longer than a small search."""

from termspace._base._buffers cimport items_of
from termspace._base._types cimport i64

cdef object new_tuple = tuple.__new__


cdef class Found:
    cdef readonly object searcher, query, scope
    cdef public object scores  # `hits.scores /= 2` assigns it
    cdef object _numbers, _ids
    cdef slice span  # if it is set, `_numbers` are a whole chunk's, and these hits have this part

    def __init__(self, searcher, numbers, scores, query, scope=None):
        self.searcher, self._numbers, self.scores = searcher, numbers, scores
        self.query, self.scope = query, scope

    @property
    def numbers(self):
        return self._numbers if self.span is None else self._numbers[self.span]

    @property
    def ids(self):
        if self._ids is None:
            self._ids = self.searcher.snapshot.ids.take(self.numbers)
        return self._ids

    @ids.setter
    def ids(self, ids):
        self._ids = ids

    def each_hit(self, type kind not None):
        """(id, score) pairs of this subclass of tuple, each of which knows its `_origin`."""
        cdef list ids = self.ids.tolist(), scores = self.scores.tolist()
        cdef list numbers = self.numbers.tolist()
        for id, score, number in zip(ids, scores, numbers):
            hit = new_tuple(kind, (id, score))
            hit._origin = self, number
            yield hit

    @classmethod
    def each_of(cls, searcher, list queries not None, ranked, scope):
        """One for each query of a chunk."""
        all_starts, numbers, scores = ranked
        cdef const i64* starts = <const i64*> items_of(all_starts, len(queries) + 1, sizeof(i64))
        # Strings cost enough that they wait until they are read.
        ids = searcher.snapshot.ids.take(numbers) if searcher.snapshot.id_kind is int else None
        cdef Found found
        cdef i64 at
        for at in range(len(queries)):
            found = Found.__new__(cls)
            found.searcher, found.query, found.scope = searcher, queries[at], scope
            found.span = slice(starts[at], starts[at + 1])
            found._numbers, found.scores = numbers, scores[found.span]
            found._ids = None if ids is None else ids[found.span]
            yield found
