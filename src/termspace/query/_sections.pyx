"""A snapshot's lists, numbered for compiled code.

In each segment, section 0 is whole documents. One follows for each field, and under a stemmer one
more for each field's words as written. A field with the weight 0 has none.
"""

from itertools import accumulate, compress

import numpy as np

cimport cython
from cpython.sequence cimport PySequence_Fast_ITEMS


@cython.final
cdef class Sections:
    def __init__(self, snapshot, settings, field_weights):
        """`field_weights` is None, or stands in place of the index's own."""
        snapshots, weights = [snapshot], [1]
        if settings.sections:
            leaves = list(snapshot.leaves) if snapshot.parts else []
            own = list(field_weights or (settings.fields or {None: 1}).values())
            self.fields_before = np.array([0, *accumulate(map(bool, own))], np.int64)
            self.is_reweighed = field_weights is not None
            leaves, own = list(compress(leaves, own)), list(filter(None, own))
            if settings.fields:
                snapshots, weights, self.fields = snapshots + leaves, weights + own, len(own)
            if settings.analyzer.stemmer:
                snapshots += [leaf.words for leaf in leaves]
                weights, self.is_stemmed = weights + own, True
        self.count, self.width = len(snapshot.parts), len(weights)
        self.held = [each.parts[at].lists for at in range(self.count) for each in snapshots]
        self.segments = [each.parts[at].segment for at in range(self.count) for each in snapshots]
        self.lists, self.weights = PySequence_Fast_ITEMS(self.held), np.array(weights, np.float64)
        self.blocks = sum([(part.lists.lists.span + 15) // 16 for part in snapshot.parts])
        self.has_word_grams = settings.analyzer.ngrams != (1, 1)

    cdef Range of_terms(self, int field) noexcept nogil:
        """Those in which to count a term, for a field or for -1."""
        return self.of_positions(field) if field >= 0 or self.is_reweighed else Range(0, 1)

    cdef Range of_positions(self, int field) noexcept nogil:
        if field >= 0:
            return Range(1 + self.fields_before[field], 1 + self.fields_before[field + 1])
        return Range(1, 1 + self.fields) if self.fields else Range(0, 1)

    cdef Range of_words(self, int field) noexcept nogil:
        if not self.is_stemmed:
            return self.of_terms(field)
        if field < 0:
            return Range(1 + self.fields, self.width)
        cdef Range terms = self.of_positions(field)
        return Range(terms.first + self.fields, terms.last + self.fields)
