"""The arrays of hits are the caller's to change, however the hits were made."""

import pytest

import termspace as ts

WAYS = {
    "alone": lambda index: index.search("b c"),
    "by index": lambda index: index.search_batch(["a", "b c"])[1],
    "by iteration": lambda index: list(index.search_batch(["a", "b c"]))[1],
}


@pytest.mark.parametrize("way", WAYS)
def test_scores_and_ids_can_be_assigned(way):
    hits = WAYS[way](ts.Index(["a b", "b c c", "c"], store=True))
    hits.scores /= hits.scores.max()
    hits.ids += 100
    assert hits[0] == next(iter(hits)) == (101, 1.0)
    assert hits[0].text == "b c c"
