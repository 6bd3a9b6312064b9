"""Each integration beside its best peer, called as its framework's users call it.

The vectorizers get raw text and default settings; `transform` is timed on at most 20,000 texts.
The retrievers rank by BM25, and make a first pass over the first log. bm25s, on numba, is wrapped
as a LangChain retriever that returns the same ready-made documents as ours.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import pandas as pd
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.collection import Collection
from benchmarks.contests import contest
from benchmarks.context import Context
from benchmarks.corpus import Corpus
from benchmarks.results import Row
from benchmarks.texts import spaced
from benchmarks.timing import seconds
from termspace.integrations import langchain, pyterrier
from termspace.integrations.sklearn import Vectorizer

TRANSFORMED = 20_000
PYTERRIER_K, LANGCHAIN_K = 1000, 4  # each framework's default


def run(context: Context, corpus: Corpus) -> Iterator[Row]:
    raw, queries = corpus.raw(), corpus.logs[0].timed
    for size in (1000, len(raw) // 10):
        yield from vectorizers(context, spaced(raw, size))
    for collection in (corpus.sample(1000), corpus.tenth, corpus.whole):
        label = f"{len(collection.texts):,} documents"
        yield from in_pyterrier(context, label, collection, queries)
        yield from in_langchain(context, label, collection, queries)


def vectorizers(context: Context, texts: list[str]) -> Iterator[Row]:
    def speed(vectorizer: Any, method: str, given: list[str]) -> float:
        return len(given) / seconds(getattr(vectorizer, method), given)

    ours = Vectorizer().fit(texts)
    theirs = {"TfidfVectorizer": TfidfVectorizer().fit(texts)} if "sklearn" in context.peers else {}
    for method, given in (("fit_transform", texts), ("transform", texts[:TRANSFORMED])):
        peers = {name: partial(speed, each, method, given) for name, each in theirs.items()}
        job, label = f"scikit-learn, {method}", f"{len(texts):,} documents"
        yield context.row(job, label, "documents/s", partial(speed, ours, method, given), peers)


def in_pyterrier(context: Context, label: str, of: Collection, queries: list[str]) -> list[Row]:
    def topics(queries: Sequence[str]) -> pd.DataFrame:
        return pd.DataFrame({"qid": list(map(str, range(len(queries)))), "query": queries})

    def ours() -> float:
        retriever = pyterrier.Retriever(of.ours().index, num_results=PYTERRIER_K, threads=1)
        return len(queries) / seconds(lambda: retriever(topics(queries)))

    def theirs(engine: Any, queries: Sequence[str], k: int) -> object:
        retriever = engine.retriever
        retriever.num_results = k
        retriever.query_algorithm = type(retriever.query_algorithm)(engine.setting)
        return retriever(topics(queries))

    jobs = {f"PyTerrier retriever, k={PYTERRIER_K}": {"BM25": ours}}
    peers = [of.peer(name) for name in context.peers if name == "pisa"]
    return contest(context, label, jobs, peers, queries, PYTERRIER_K, theirs)


class PeerRetriever(BaseRetriever):
    engine: Any
    documents: Any

    def _get_relevant_documents(self, query: str, *, run_manager: Any) -> list[Document]:
        [ids] = self.engine.ids(self.engine.search(query, LANGCHAIN_K))
        return [self.documents[id] for id in ids]


def in_langchain(context: Context, label: str, of: Collection, queries: list[str]) -> list[Row]:
    documents = dict(enumerate(map(Document, of.texts)))

    def ours() -> float:
        retriever = langchain.Retriever(index=of.ours().index, documents=documents, k=LANGCHAIN_K)
        return len(queries) / seconds(lambda: list(map(retriever.invoke, queries)))

    def theirs(engine: Any, queries: Sequence[str], k: int) -> object:
        return list(map(PeerRetriever(engine=engine, documents=documents).invoke, queries))

    jobs = {f"LangChain retriever, k={LANGCHAIN_K}": {"BM25": ours}}
    peers = [of.peer(name) for name in context.peers if name == "bm25s"]
    return contest(context, label, jobs, peers, queries, LANGCHAIN_K, theirs)
