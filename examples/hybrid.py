"""Hybrid retrieval: BM25 and an embedding model, fused, and each measured on a BEIR collection.

    pip install sentence-transformers "termspace[evaluation]"
    python examples/hybrid.py path/to/scifact

The model is downloaded from Hugging Face at the first run.
"""

import argparse

import ir_measures
import numpy as np
from sentence_transformers import SentenceTransformer

import termspace as ts
from termspace.evaluation import read_dataset

DEPTH = 100  # of each ranking that is fused
MEASURES = [ir_measures.nDCG @ 10, ir_measures.R @ 100]


def dense_rankings(model, index, queries):
    """For each query, the ids and cosines of the nearest documents."""
    ids = index.ids
    documents = model.encode([index[id] for id in index], normalize_embeddings=True)
    for cosines in model.encode(queries, normalize_embeddings=True) @ documents.T:
        best = np.argsort(-cosines)[:DEPTH]
        yield list(zip(ids[best].tolist(), cosines[best].tolist(), strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", help="holds corpus.jsonl, queries.jsonl and the judgments")
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
    arguments = parser.parse_args()

    analyzer = ts.Analyzer(stemmer="english")
    index, queries, judgments = read_dataset(arguments.folder, analyzer=analyzer, store=True)
    texts = [queries[id] for id in judgments]

    lexical = index.search_batch(texts, DEPTH)
    dense = list(dense_rankings(SentenceTransformer(arguments.model), index, texts))
    pairs = list(zip(lexical, dense, strict=True))
    runs = {
        "lexical": lexical,
        "dense": dense,
        "fuse_ranks": [ts.fuse_ranks(pair, DEPTH) for pair in pairs],
        "fuse_scores": [ts.fuse_scores(pair, DEPTH) for pair in pairs],
    }
    for name, rankings in runs.items():
        run = {id: dict(hits) for id, hits in zip(judgments, rankings, strict=True)}
        means = ir_measures.calc_aggregate(MEASURES, judgments, run)
        print(f"{name:12}", *(f"{measure} {means[measure]:.3f}" for measure in MEASURES), sep="  ")

    # A fused hit has its text and snippet, even if only the model found it.
    print(f"\n{texts[0]}")
    for hit in runs["fuse_scores"][0][:3]:
        print(f"  {hit.id}: {hit.snippet(90).text}")


if __name__ == "__main__":
    main()
