"""Near-duplicates and joins, against scikit-learn's TF-IDF multiplied by sparse_dot_topn.

Both use the same cosine. We start from a newly opened index, and weighting its vectors is timed.
The peer starts from its float32 matrix, already weighted and transposed, and is told the threshold.
In a self-join it multiplies each block of rows by the rows up to that block's end only, which
nearly halves its work, and keeps few enough of each row to be quick but enough to miss none. Both
must give the same pairs. The whole corpus is beyond the peer.

In a join both analyse the texts on the clock. The texts are not in the index: each is spliced
from two passages. Names are the first four words of passages, joined with a letter dropped.
The peer runs on the first texts only, and both must give the same scores for those.
`fuzzy_join` matches the names one to one with copies that lack a letter, from frame to frame.
"""

import random
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sparse_dot_topn import sp_matmul_topn

import termspace as ts
from benchmarks.collection import Collection
from benchmarks.context import Context
from benchmarks.corpus import Corpus
from benchmarks.results import Row
from benchmarks.texts import joined, spaced, titles
from benchmarks.timing import seconds, timed

PEER = "sparse_dot_topn"
SAMPLE = 50_000
BLOCKS = 8
K = 10


def run(context: Context, corpus: Corpus) -> Iterator[Row]:
    whole, sample, draw = corpus.whole, corpus.sample(SAMPLE), random.Random(0)

    def names(size: int) -> Collection:
        grams = ts.Analyzer(char_ngrams=3)
        return corpus.derived(lambda: titles(spaced(whole.texts, size)), analyzer=grams)

    yield self_join("passages", sample, 0.8)
    yield self_join("passages", sample, 0.2)
    yield self_join("long documents", corpus.derived(lambda: joined(whole.texts, 40, 200)), 0.5)
    yield self_join("names, 3-grams", names(SAMPLE), 0.7)
    yield context.row(
        "Self-join of the whole corpus",
        "at 0.9",
        "s",
        lambda: seconds(near_duplicates, whole.ours().index, 0.9),
    )

    halves = (draw.choices(sample.texts, k=2) for _ in range(min(5000, len(whole.texts))))
    spliced = [
        a[: a.find(" ", len(a) // 2) + 1] + b[b.find(" ", len(b) // 2) + 1 :] for a, b in halves
    ]
    yield join("passages", whole, spliced, 100)
    for short in map(names, (200_000, 2000)):
        chosen = draw.choices(short.texts, k=min(len(short.texts), 20_000))
        places = ((text, draw.randrange(len(text) + 1)) for text in chosen)
        yield join(
            "names, 3-grams", short, [text[:at] + text[at + 1 :] for text, at in places], 2000
        )
    yield from fuzzy_joins(context, titles(spaced(whole.texts, SAMPLE)))


def fuzzy_joins(context: Context, names: list[str]) -> Iterator[Row]:
    for size in (10, 1000, len(names)):
        right = pl.DataFrame({"name": names, "block": np.arange(len(names)) // size})
        left = right.with_columns(name=pl.Series([name[:3] + name[4:] for name in names]))
        job = partial(ts.fuzzy_join, left, right, "name", block="block", one_to_one=True, threads=1)
        label = f"{len(names):,} names a side, in blocks of {size:,}"
        yield context.row("fuzzy_join", label, "s", partial(seconds, job))


def vectorizer(of: Collection) -> TfidfVectorizer:
    analyze = of.analyzer or str.split  # our 3-grams are faster than its own char_wb
    return TfidfVectorizer(analyzer=analyze, sublinear_tf=True, dtype=np.float32)


def near_duplicates(index: ts.Index, threshold: float) -> tuple:
    pairs = index.near_duplicates(threshold)
    return pairs.scores, (pairs.right, pairs.left)


def self_join(kind: str, of: Collection, threshold: float) -> Row:
    size, found = len(of.texts), None
    matrix = cache(lambda: vectorizer(of).fit_transform(of.texts))

    def ours() -> float:
        nonlocal found
        took, pairs = timed(near_duplicates, of.ours().index, threshold)
        found = sparse.csr_array(pairs, (size, size))
        return took

    def theirs() -> float:
        most = int(np.diff((found + found.T).indptr).max()) + 2
        took, expected = peer_self_join(matrix(), threshold, most)
        differences = abs(found - expected).data
        # A pair that only one side has must lie on the threshold, within float32's rounding.
        if not (np.minimum(differences, abs(differences - threshold)) < 1e-4).all():
            raise AssertionError(f"the pairs of {kind} at {threshold} differ from {PEER}'s")
        return took

    peers = {PEER: theirs} if "sklearn" in of.context.peers else {}
    row = of.context.row("Self-join", f"{size:,} {kind}, at {threshold}", "s", ours, peers)
    return row if found is None else replace(row, note=f"{found.nnz:,} pairs")


def peer_self_join(
    matrix: sparse.csr_matrix, threshold: float, most: int
) -> tuple[float, sparse.csr_array]:
    size, elapsed, products = matrix.shape[0], 0.0, []
    step = -(-size // BLOCKS)
    for first in range(0, size, step):
        rows, columns = matrix[first : first + step], matrix[: first + step].T.tocsr()
        took, product = timed(sp_matmul_topn, rows, columns, most, threshold=threshold - 1e-6)
        elapsed += took
        product.resize(rows.shape[0], size)
        products.append(product)
    return elapsed, sparse.csr_array(sparse.tril(sparse.vstack(products), -1))


def join(kind: str, of: Collection, texts: list[str], few: int) -> Row:
    model, matches = vectorizer(of), None
    columns = cache(lambda: model.fit_transform(of.texts).T.tocsr())

    def arrays(index: ts.Index) -> tuple:
        nonlocal matches
        matches = index.join(texts, K)
        return matches.left, matches.right, matches.scores

    def multiply(columns: sparse.csr_matrix) -> sparse.csr_matrix:
        return sp_matmul_topn(model.transform(texts[:few]), columns, K, sort=True)

    def theirs() -> float:
        took, product = timed(multiply, columns())
        for text, hits, row in zip(texts, matches, product, strict=False):
            # The peer leaves unknown terms out of a text's norm.
            comparable = all(term in model.vocabulary_ for term in model.analyzer(text))
            if comparable and not np.allclose(hits.scores, row.data, atol=1e-5):
                raise AssertionError(f"the matches of {text!r} differ from {PEER}'s")
        return product.shape[0] / took

    peers = {PEER: theirs} if "sklearn" in of.context.peers else {}
    return of.context.row(
        f"Join, k={K}",
        f"{len(texts):,} to {len(of.texts):,} {kind}",
        "texts/s",
        lambda: len(texts) / seconds(arrays, of.ours().index),
        peers,
        note=f"peer: the first {few:,} texts" if peers and few < len(texts) else "",
    )
