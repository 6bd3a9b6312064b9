"""Indexes of version 2 with enough documents for their statistics and norms to be packed.

Running this file wrote the archive. Like the other saved indexes, it is never written again.
"""

import shutil
import tempfile
from pathlib import Path

import pytest

import termspace as ts
from termspace.segments.verify import verify

ARCHIVE = Path(__file__).with_name("large-segments-of-version-2.tar.xz")
TEXTS = ["all " * (number % 4) + "some " * (number % 3 == 0) for number in range(66_000)]
TEXTS[::6000] = ["long " * length + "all" for length in range(250, 261)]
OWN_ARRAYS = {"bm25": {"long", "size.u2"}, "tfidf": {"norm_codes", "length.u2"}}


@pytest.mark.filterwarnings("ignore:.*filter:DeprecationWarning")  # the archive is our own
@pytest.mark.parametrize("own", OWN_ARRAYS)
def test_it_scores_as_small_segments_do(own, tmp_path, monkeypatch):
    shutil.unpack_archive(ARCHIVE, tmp_path)
    saved = ts.Index.open(tmp_path / own)
    snapshot = saved.searcher().snapshot
    assert OWN_ARRAYS[own] <= set(snapshot.parts[0].segment.bundle.arrays.group("documents"))
    verify(snapshot, own)
    assert snapshot.statistic("size").take(snapshot.live).tolist() == list(map(len, TEXTS))

    monkeypatch.setattr("termspace.indexing.chunks.CHUNK_DOCUMENTS", 40_000)
    monkeypatch.setattr("termspace.indexing.merge_policy.MAX_DOCUMENTS", 40_000)
    small = ts.Index(TEXTS, positions=False)
    for weighting in (own, "Lnu.ltu", "anb.ntn"):
        for query in ("long", "all some"):
            ours, theirs = (i.search(query, 66_000, weighting=weighting) for i in (saved, small))
            assert ours.ids.tolist() == theirs.ids.tolist()
            assert ours.scores.tolist() == theirs.scores.tolist()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name in OWN_ARRAYS:
            ts.Index(TEXTS, weighting=name).save(Path(scratch, name))
        shutil.make_archive(str(ARCHIVE).removesuffix(".tar.xz"), "xztar", scratch)
