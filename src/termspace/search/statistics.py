"""The counts that weights are made from."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from termspace._base.arrays import Floats
from termspace._base.batches import iterate
from termspace.weighting.collection import Collection


class CollectionStatistics(NamedTuple):
    documents: int
    tokens: int  # the sum of the documents' lengths
    terms: int  # distinct
    postings: int  # pairs of a term and a document that holds it
    average_length: float


class TermStatistics(NamedTuple):
    df: int  # the documents that hold the term
    cf: float  # its occurrences in all of them; in an index of given weights, their sum


class DocumentStatistics(NamedTuple):
    length: int  # terms, counting repeats
    distinct: int
    max_tf: int
    size: int  # bytes of UTF-8


def of_collection(collection: Collection) -> CollectionStatistics:
    df = collection.vocabulary_df
    return CollectionStatistics(
        collection.documents,
        int(collection.tokens),
        int(np.count_nonzero(df)),
        int(df.sum()),
        collection.tokens / max(collection.documents, 1),
    )


def of_document(collection: Collection, number: int) -> DocumentStatistics:
    segment, local = collection.snapshot.place(number)
    names = DocumentStatistics._fields
    return DocumentStatistics(*(int(segment.statistic(name)[local]) for name in names))


def of_terms(collection: Collection, terms: Iterable[str] | None) -> dict[str, TermStatistics]:
    """The statistics of some terms; given None, of the whole vocabulary."""
    if terms is None:
        terms = collection.snapshot.vocabulary.terms.take(
            collection.vocabulary_df.nonzero()[0]
        ).tolist()
    names = list(dict.fromkeys(iterate("terms", terms)))
    for name in names:
        if not isinstance(name, str):
            raise TypeError(f"a term is a str, and {name!r} is not one")
    df, cf = (values.tolist() for values in collection.term_frequencies(names))
    whole_cf = (int(value) if value.is_integer() else value for value in cf)
    return dict(zip(names, map(TermStatistics, map(int, df), whole_cf), strict=True))


def term_widths(names: list[str]) -> Floats:
    return np.array([len(name.encode("utf-8", "surrogatepass")) for name in names], np.float64)
