"""Indexes of version 1 whose lists skip more than 65,536 documents, with each kind of id.

Running this file under termspace 0.1.0 wrote the archive, and the results that it expects.
"""

import json
import shutil
import tempfile
from pathlib import Path

import pytest

import termspace as ts

ARCHIVE = Path(__file__).with_name("gaps-of-version-1.tar.xz")
SIZE = 66_000
HELD = {0: {"far": 1, "near": 2}, 1: {"near": 1}, 2: {"near": 3}, SIZE - 1: {"far": 300, "end": 1}}
QUERIES = [["far"], ["near", "end"], ["far", "near", "end"]]


def results(index):
    found = (index.search(query) for query in QUERIES)
    return [[hits.ids.tolist(), hits.scores.tolist()] for hits in found]


def write(folder):
    counts = [HELD.get(number, {}) for number in range(SIZE)]
    texts = ["".join(f"{word} " * count for word, count in each.items()) for each in counts]
    indexes = {
        "numbered": ts.Index(texts),
        "integers": ts.Index(texts[:3], ids=[9, -(2**62), 4], weighting="bm25"),
        "strings": ts.Index(texts[:3], ids=["é", "", "007"]),
        "weights": ts.Index.from_vectors({w: n / 7 for w, n in each.items()} for each in counts),
    }
    for name, index in indexes.items():
        index.save(folder / name)
        index.delete(index.ids[1:2])
        index.save()
    (folder / "results.json").write_text(json.dumps({n: results(i) for n, i in indexes.items()}))


@pytest.mark.filterwarnings("ignore:.*filter:DeprecationWarning")  # the archive is our own
@pytest.mark.parametrize("name", ["numbered", "integers", "strings", "weights"])
def test_ids_and_scores_are_the_same_to_the_bit(name, tmp_path):
    shutil.unpack_archive(ARCHIVE, tmp_path)
    expected = json.loads((tmp_path / "results.json").read_text())[name]
    index = ts.Index.open(tmp_path / name)
    assert results(index) == expected
    index.save()
    assert results(ts.Index.open(tmp_path / name)) == expected


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write(Path(scratch))
        shutil.make_archive(str(ARCHIVE).removesuffix(".tar.xz"), "xztar", scratch)
