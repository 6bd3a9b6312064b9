"""Term-at-a-time scoring of every posting, and selection of the top k."""

import numpy as np

from termspace._types cimport f32, i64, u8, u32
from termspace.scoring._queries cimport Queries
from termspace.scoring._term cimport PostingList, Term


cdef class Kernel:
    cdef i64 span
    cdef object offsets

    def __init__(self, span, offsets):
        self.span, self.offsets = span, offsets

    cdef tuple accumulate(self, Queries queries, i64 query):
        all_scores, all_matched = np.zeros(self.span, np.float32), np.zeros(self.span, np.uint8)
        cdef f32[::1] scores = all_scores
        cdef u8[::1] matched = all_matched
        cdef PostingList postings
        cdef i64 entry, at
        cdef f32 weight, total = 0
        for entry in range(queries.starts[query], queries.starts[query + 1]):
            postings = (<Term> queries.entries[entry].term).postings
            weight = <f32> queries.entries[entry].value
            total += weight
            with nogil:
                for at in range(postings.size):
                    scores[postings.documents[at]] += weight * postings.weights[at]
                    matched[postings.documents[at]] = 1
        if self.offsets is not None:
            all_scores += np.float32(total) * self.offsets
        return all_scores, all_matched.view(np.bool_)

    def score(self, Queries queries, const u32[::1] documents):
        return self.accumulate(queries, 0)[0][np.asarray(documents)]

    def search(self, Queries queries, i64 k, allowed, double min_score, bint prune):
        starts, documents, scores = [0], [], []
        for query in range(queries.count):
            totals, matched = self.accumulate(queries, query)
            if allowed is not None:
                matched &= allowed
            found = np.flatnonzero(matched & (totals >= min_score))
            found = found[np.argsort(-totals[found], kind="stable")[:k]]
            starts.append(starts[query] + len(found))
            documents.append(found.astype(np.uint32))
            scores.append(totals[found])
        return np.array(starts), np.concatenate(documents), np.concatenate(scores)
