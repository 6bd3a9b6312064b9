from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import assert_identical, assert_matches, corpora, queries, weightings

import termspace as ts
from termspace.reference import ReferenceIndex


@settings(max_examples=600)
@given(corpora, queries, weightings, st.integers(0, 30))
def test_search_gives_the_references_hits(documents, query, weighting, k):
    hits = ts.Index(documents).search(query, k, weighting=weighting)
    assert_matches(hits, ReferenceIndex(documents).rank(query, weighting), k)


@settings(max_examples=300)
@given(st.lists(corpora, max_size=5), st.lists(queries, max_size=4), weightings, st.data())
def test_segments_deletions_and_batches_change_no_bit(groups, batch, weighting, data):
    index, documents = ts.Index(weighting=weighting), []
    for group in groups:
        index.add(group)
        index.search("a b")
        documents += group
    gone = data.draw(st.sets(st.sampled_from(range(len(documents))))) if documents else set()
    index.delete(gone)
    live = [number for number in range(len(documents)) if number not in gone]
    fresh = ts.Index([documents[number] for number in live], ids=live, weighting=weighting)
    for query, hits in zip(batch, index.search_batch(batch, 7), strict=True):
        assert_identical(hits, fresh.search(query, 7))


@given(corpora, queries, weightings)
def test_a_query_vector_finds_what_its_query_does(documents, query, weighting):
    index = ts.Index(documents, weighting=weighting)
    assert_identical(index.search(index.query_vector(query)), index.search(query))
