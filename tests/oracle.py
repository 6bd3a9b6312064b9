"""Strategies for corpora and weightings, and the comparison with the reference."""

from hypothesis import strategies as st

import termspace as ts

TOLERANCE = 1e-5
WORDS = [*"abcdefgh", "apple", "apples", "éclair", "straße", "internationalisation", "北"]

words = st.sampled_from(WORDS)
texts = st.lists(words, max_size=12).map(" ".join)
corpora = st.lists(texts, max_size=25)
queries = st.one_of(
    st.lists(words | st.just("zebra"), max_size=6).map(" ".join),
    st.lists(words, max_size=4),
    st.dictionaries(words, st.sampled_from([-2.0, -0.25, 0.0, 0.125, 1.0, 3.0]), max_size=4),
)
fractions = st.sampled_from([0.0, 0.2, 0.75, 1.0])
sides = st.tuples(*map(st.sampled_from, ("nlabLd", "ntp", "ncub"))).map("".join)


@st.composite
def smart(draw):
    scheme = f"{draw(sides)}.{draw(sides)}"
    slope = draw(st.none() | fractions) if scheme[2] != "n" else None
    pivot = None if slope is None else draw(st.sampled_from([None, 2.5]))
    base = draw(st.sampled_from([2, 10, ts.Smart("nnn.nnn").log_base]))
    return ts.Smart(scheme, slope=slope, pivot=pivot, log_base=base)


weightings = st.one_of(
    smart(),
    smart(),
    st.builds(
        ts.BM25,
        st.sampled_from([0.0, 0.9, 2.0]),
        fractions,
        st.sampled_from(["lucene", "robertson", "atire", "bm25l", "bm25+"]),
    ),
    st.builds(ts.Dirichlet, st.sampled_from([1.0, 50.0, 1000.0])),
    st.builds(ts.Pivoted, fractions),
    st.builds(ts.SklearnTfidf, *[st.booleans()] * 4, st.sampled_from(["l1", "l2", None])),
)


def assert_matches(hits, ranking, k):
    """`hits` are the top k of the reference's `ranking`; ids may swap only within rounding."""
    assert len(hits) == min(k, len(ranking))
    assert len(set(hits.ids.tolist())) == len(hits)
    by_id = {each.id: each for each in ranking}
    for hit, expected in zip(hits, ranking, strict=False):
        own = by_id[hit.id]
        assert abs(hit.score - own.score) <= TOLERANCE * own.magnitude
        assert abs(own.score - expected.score) <= TOLERANCE * (own.magnitude + expected.magnitude)


def assert_identical(hits, others):
    assert hits.ids.tolist() == others.ids.tolist()
    assert hits.scores.tobytes() == others.scores.tobytes()
