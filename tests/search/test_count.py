from hypothesis import given
from hypothesis import strategies as st
from oracle import corpora, queries

import termspace as ts
from termspace.reference import ReferenceIndex


@given(corpora, queries, st.sets(st.integers(0, 24)), st.sets(st.integers(0, 24)))
def test_a_count_is_the_number_of_live_and_allowed_matches(corpus, query, deleted, allowed):
    index = ts.Index(corpus)
    index.delete([id for id in deleted if id < len(corpus)])
    live = set(range(len(corpus))) - deleted
    matches = {each.id for each in ReferenceIndex(corpus).rank(query, ids=live)}
    assert index.count(query) == len(matches)
    assert index.count(query, ids=allowed) == len(matches & allowed)
    assert index.count(None, ids=allowed) == len(live & allowed)


def test_a_count_heeds_words_and_the_least_score():
    index = ts.Index(["apple", "apple pie", "apple tart with cream", "pear"])
    assert index.count("apple", exclude="pie") == 2
    assert index.count("apple", min_score=float(index.search("apple").scores[1])) == 2
