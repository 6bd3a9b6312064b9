"""Near-duplicates and joins, against scikit-learn's TF-IDF multiplied by sparse_dot_topn.

One thread each, under the same cosine. We start from a newly opened or built index, and weighting
its vectors is timed. The peer starts from its float32 matrix, already weighted and transposed,
and is told the threshold. In a self-join it multiplies each block of rows by the rows up to that
block's end only, which nearly halves its work, and keeps few enough of each row to be quick but
enough to miss none. Both must give the same pairs. The whole corpus is beyond the peer, so its
time there is for the sample.

In a join both analyse the texts on the clock. The texts are not in the index: each is spliced
from two passages. Names are the first four words of passages, joined with a letter dropped.
The peer runs on the first texts only, and both must give the same scores for those.
"""

import random
from collections.abc import Iterator
from time import perf_counter

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sparse_dot_topn import sp_matmul_topn

import termspace as ts
from benchmarks.context import Context
from benchmarks.corpus import resized
from benchmarks.results import Row
from benchmarks.timing import seconds

PEER = "sparse_dot_topn"
SAMPLE = 50_000
NAMES = (200_000, 2000)
PASSAGES_A_LONG_DOCUMENT = 40
BLOCKS = 8
K = 10
WORDS, GRAMS = ts.Analyzer(), ts.Analyzer(char_ngrams=3)


def run(context: Context) -> Iterator[Row]:
    texts = context.reduced
    sample = resized(texts, min(SAMPLE, len(texts)))
    first = self_join("passages", sample, WORDS, 0.8)
    yield first
    index = context.engine("termspace").index
    ours = seconds(lambda: index.near_duplicates(0.9, threads=1))
    label = f"{len(texts):,} passages at 0.9; the peer on {len(sample):,} at 0.8"
    yield Row("Self-join of the whole corpus", label, ours, first.peers, "s", False, compared=False)
    yield self_join("passages", sample, WORDS, 0.2)
    yield self_join("long documents", long_documents(texts), WORDS, 0.5)
    yield self_join("names, 3-grams", names(sample), GRAMS, 0.7)

    count = 100 if context.quick else 5000
    spliced = resized(sample, len(sample) + count)[len(sample) :]
    yield join("passages", context.engine("termspace").index, texts, spliced, 200)
    for size in NAMES:
        short = names(resized(texts, min(size, len(texts))))
        index = ts.Index(short, analyzer=GRAMS)
        yield join("names, 3-grams", index, short, misspelt(short, min(size, 4 * count)), 3000)


def long_documents(texts: list[str]) -> list[str]:
    size = PASSAGES_A_LONG_DOCUMENT
    return [" ".join(texts[at : at + size]) for at in range(0, len(texts), 5 * size)]


def names(texts: list[str]) -> list[str]:
    return [" ".join(text.split()[:4]) for text in texts]


def misspelt(texts: list[str], count: int) -> list[str]:
    rng = random.Random(0)
    places = ((text, rng.randrange(len(text) + 1)) for text in rng.choices(texts, k=count))
    return [text[:at] + text[at + 1 :] for text, at in places]


def vectorizer(analyzer: ts.Analyzer) -> TfidfVectorizer:
    analyze = str.split if analyzer == WORDS else analyzer  # ours is faster than its own char_wb
    return TfidfVectorizer(analyzer=analyze, sublinear_tf=True, dtype=np.float32)


def self_join(kind: str, texts: list[str], analyzer: ts.Analyzer, threshold: float) -> Row:
    index = ts.Index(texts, analyzer=analyzer)
    start = perf_counter()
    pairs = index.near_duplicates(threshold, threads=1)
    ours = perf_counter() - start
    shape = len(texts), len(texts)
    found = sparse.csr_array((pairs.scores, (pairs.right, pairs.left)), shape)
    most = int(np.diff((found + found.T).indptr).max()) + 2
    theirs, expected = peer_self_join(vectorizer(analyzer).fit_transform(texts), threshold, most)
    differences = abs(found - expected).data
    # A pair that only one side has must lie on the threshold, within float32's rounding.
    if not (np.minimum(differences, abs(differences - threshold)) < 1e-4).all():
        raise AssertionError(f"the pairs of {kind} at {threshold} differ from {PEER}'s")
    label = f"{len(texts):,} {kind}, at {threshold}: {len(pairs):,} pairs"
    return Row("Self-join", label, ours, {PEER: theirs}, "s", higher_is_better=False)


def peer_self_join(
    matrix: sparse.csr_matrix, threshold: float, most: int
) -> tuple[float, sparse.csr_array]:
    size, elapsed, products = matrix.shape[0], 0.0, []
    step = -(-size // BLOCKS)
    for first in range(0, size, step):
        rows, columns = matrix[first : first + step], matrix[: first + step].T.tocsr()
        start = perf_counter()
        product = sp_matmul_topn(rows, columns, most, threshold=threshold - 1e-6)
        elapsed += perf_counter() - start
        product.resize(rows.shape[0], size)
        products.append(product)
    return elapsed, sparse.csr_array(sparse.tril(sparse.vstack(products), -1))


def join(kind: str, index: ts.Index, indexed: list[str], texts: list[str], few: int) -> Row:
    start = perf_counter()
    matches = index.join(texts, K, threads=1)
    ours = len(texts) / (perf_counter() - start)
    model = vectorizer(index.analyzer)
    columns = model.fit_transform(indexed).T.tocsr()
    start = perf_counter()
    product = sp_matmul_topn(model.transform(texts[:few]), columns, K, sort=True)
    theirs = product.shape[0] / (perf_counter() - start)
    for text, hits, row in zip(texts, matches, product, strict=False):
        # The peer leaves unknown terms out of a text's norm.
        comparable = all(term in model.vocabulary_ for term in index.analyzer(text))
        if comparable and not np.allclose(hits.scores, row.data, atol=1e-5):
            raise AssertionError(f"the matches of {text!r} differ from {PEER}'s")
    label = f"{len(texts):,} to {len(indexed):,} {kind}"
    return Row(f"Join, k={K}", label, ours, {PEER: theirs}, "texts/s")
