"""Test collections on disk."""

import os
from itertools import tee
from typing import Any, NamedTuple

from termspace.index import Index
from termspace.readers import read_documents, read_judgments, read_queries
from termspace.readers.source import Place, Source, find_member

CORPUS_FILES = ("corpus.jsonl", "doc-text.trec")


class Dataset(NamedTuple):
    """The first three arguments of `evaluate`, `tune` and `length_bias`."""

    index: Index  # type: ignore[assignment]
    queries: dict[str, str]
    judgments: dict[str, dict[str, int]]


def read_dataset(folder: Source, *, split: str = "test", **options: Any) -> Dataset:
    """Index a BEIR folder, and read its queries and judgments. The options go to `Index`."""
    corpus = find_member(os.fspath(folder), *CORPUS_FILES)
    if corpus is None:
        raise Place(os.fspath(folder)).error(f"holds no {' or '.join(CORPUS_FILES)}")
    queries = dict(read_queries(folder))
    judgments = read_judgments(folder, split=split)
    records, again = tee(read_documents(corpus))
    texts = (record.fields if options.get("fields") else record.text for record in records)
    return Dataset(Index(texts, ids=(record.id for record in again), **options), queries, judgments)
