"""Each integration beside its best peer, called as its framework's users call it, on one thread.

The vectorizers get raw text and default settings; `transform` is timed on at most 20,000 texts.
The retrievers rank by BM25 over the reduced texts, and answer the first query file as typed,
after warming up on other queries. PISA runs its fastest algorithm. bm25s, on numba, is wrapped
as a LangChain retriever that returns the same ready-made documents as ours.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pandas as pd
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.context import Context
from benchmarks.corpus import Workload, resized
from benchmarks.engines import Engine
from benchmarks.results import Row
from benchmarks.timing import prefix_rate, rate, seconds
from termspace.integrations import langchain, pyterrier
from termspace.integrations.sklearn import Vectorizer

SIZES = (1000, 100_000)
TRANSFORMED = 20_000
PYTERRIER_K, LANGCHAIN_K = 1000, 4  # each framework's default


def run(context: Context) -> Iterator[Row]:
    everything = len(context.reduced)
    for size in [*(size for size in SIZES if size < everything), everything]:
        label = f"{size:,} documents"
        yield from vectorizers(resized(context.raw, size), label)
        texts, workload = resized(context.reduced, size), context.workloads[0]

        def engine(name: str, texts: list[str] = texts) -> Engine:
            return context.engine(name) if len(texts) == everything else context.build(name, texts)

        if "pisa" in context.peers:
            yield in_pyterrier(engine, workload, label)
        if "bm25s" in context.peers:
            yield in_langchain(engine, texts, workload, label)


def vectorizers(texts: list[str], label: str) -> Iterator[Row]:
    ours, theirs = Vectorizer(), TfidfVectorizer()
    for vectorizer in (ours, theirs):
        vectorizer.fit_transform(texts[:100])
    for method, given in (("fit_transform", texts), ("transform", texts[:TRANSFORMED])):
        repeats = 5 if len(given) <= SIZES[0] else 1
        our_rate, their_rate = (
            len(given) / min(seconds(getattr(each, method), given) for _ in range(repeats))
            for each in (ours, theirs)
        )
        peers = {"TfidfVectorizer": their_rate}
        yield Row(f"scikit-learn, {method}", label, our_rate, peers, "documents/s")


def in_pyterrier(engine: Callable[[str], Any], workload: Workload, label: str) -> Row:
    def topics(queries: Sequence[str]) -> pd.DataFrame:
        return pd.DataFrame({"qid": list(map(str, range(len(queries)))), "query": queries})

    def ours(engine: Any, queries: Sequence[str], k: int) -> object:
        return pyterrier.Retriever(engine.index, "bm25", k, threads=1)(topics(queries))

    def theirs(engine: Any, queries: Sequence[str], k: int) -> object:
        retriever = engine.retriever
        retriever.num_results = k
        retriever.query_algorithm = type(retriever.query_algorithm)(engine.setting)
        return retriever(topics(queries))

    return Row(
        f"PyTerrier retriever, k={PYTERRIER_K}",
        label,
        rate(engine("termspace"), workload, PYTERRIER_K, ours),
        {"PISA": prefix_rate(engine("pisa"), workload, PYTERRIER_K, theirs)},
    )


class PeerRetriever(BaseRetriever):
    engine: Any
    documents: Any

    def _get_relevant_documents(self, query: str, *, run_manager: Any) -> list[Document]:
        [ids] = self.engine.ids(self.engine.search(query, LANGCHAIN_K))
        return [self.documents[id] for id in ids]


def in_langchain(
    engine: Callable[[str], Any], texts: list[str], workload: Workload, label: str
) -> Row:
    documents = dict(enumerate(map(Document, texts)))

    def invoking(retriever: BaseRetriever) -> Callable[..., object]:
        return lambda _, queries, k: [retriever.invoke(query) for query in queries]

    own, peer = engine("termspace"), engine("bm25s")
    ours = langchain.Retriever(
        index=own.index, documents=documents, k=LANGCHAIN_K, options={"weighting": "bm25"}
    )
    theirs = PeerRetriever(engine=peer, documents=documents)
    return Row(
        f"LangChain retriever, k={LANGCHAIN_K}",
        label,
        rate(own, workload, LANGCHAIN_K, invoking(ours)),
        {"bm25s": prefix_rate(peer, workload, LANGCHAIN_K, invoking(theirs))},
    )
