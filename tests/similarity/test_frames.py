import pytest

import termspace as ts

TEXTS = ["apple pie", "apple pie", "deep sea", "deep sea fish"]
pytestmark = [
    pytest.mark.parametrize("method", ["to_pandas", "to_polars"]),
    pytest.mark.parametrize("ids", [[7, 5, 3, 1], list("wxyz")]),
]


def columns(result, method):
    frame = getattr(result, method)()
    return {name: frame[name].to_list() for name in frame.columns}


def test_pairs(method, ids):
    index = ts.Index(TEXTS, ids=ids)
    pairs = index.near_duplicates(0.5)
    expected = {"left": ids[::2], "right": ids[1::2], "score": pairs.scores.tolist()}
    assert columns(pairs, method) == expected
    index.delete(ids[1::2])
    assert columns(index.near_duplicates(0.5), method) == {"left": [], "right": [], "score": []}


def test_clusters(method, ids):
    clusters = ts.Index(TEXTS, ids=ids).cluster(2, terms=2)
    assert columns(clusters, method) == {
        "id": ids,
        "cluster": [0, 0, 1, 1],
        "cosine": clusters.cosines.tolist(),
        "terms": ["apple, pie", "apple, pie", "deep, sea", "deep, sea"],
    }
