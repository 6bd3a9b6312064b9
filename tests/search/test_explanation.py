import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import TOLERANCE, corpora, queries, weightings

import termspace as ts
from termspace.reference import ReferenceIndex

D = ["the red apple pie", "the green apple tart", "the blue sky above", "the deep blue sea"]


@settings(max_examples=150)
@given(corpora, queries, weightings)
def test_an_explanation_sums_to_its_hits_score(documents, query, weighting):
    index = ts.Index(documents, weighting=weighting)
    for hit in index.search(query, 3):
        found = index.explain(query, hit.id)
        parts = [each.contribution for each in found.terms] + [found.offset]
        assert found.score == hit.score
        assert abs(sum(parts) - hit.score) <= TOLERANCE * sum(map(abs, parts))
        for each in found.terms:
            assert each.document.tf == index.analyzer(documents[hit.id]).count(each.term)
            assert each.df == sum(each.term in index.analyzer(text) for text in documents)
            for side in (each.query, each.document):
                assert side.local * side.global_ / side.normaliser == pytest.approx(side.weight)


LOG_3, IDF, BOTH = 1 + math.log(3), math.log(3 / 2), math.log(4 / 3) + 1
LENGTH = 0.25 + 0.75 * 4 / 2


@pytest.mark.parametrize(
    ("weighting", "query", "document"),
    [
        ("lnc.ltc", (1, IDF, IDF), (LOG_3, 1, math.hypot(LOG_3, 1))),
        ("ltn.nnn", (1, 1, 1), (LOG_3, IDF, 1)),
        ("bm25", (1, math.log(4 / 2.5), 1), (3, 1, 3 + 1.2 * LENGTH)),
        ("pivoted:slope=0.75", (1, math.log(2), 1), (1 + math.log(LOG_3), 1, LENGTH)),
        ("sklearn:norm=l1", (1, BOTH, BOTH), (3, BOTH, 4 * BOTH)),
    ],
)
def test_factors(weighting, query, document):
    [term] = ts.Index(["a a a b", "a", "b"]).explain("a", 0, weighting=weighting).terms
    assert term.query[1:4] == pytest.approx(query)
    assert term.document[1:4] == pytest.approx(document)


def test_inherited_factors_are_not_shown_for_changed_weights():
    class Doubled(ts.Pivoted):
        def document_weights(self, terms):
            return 2 * super().document_weights(terms)

    [term] = ts.Index(D).explain("red", 0, weighting=Doubled()).terms
    assert term.document == pytest.approx((1, 2, 1, 1, 2))


def test_absent_and_unknown_terms_are_shown():
    found = ts.Index(D).explain("red sky zebra", 0, weighting="dirichlet")
    assert [(each.term, each.document.tf) for each in found.terms] == [("red", 1), ("sky", 0)]
    assert found.offset == pytest.approx(2 * math.log(1000 / 1004))
    assert "(offset)" in str(found)
    assert str(found).endswith("In no document: zebra")
    assert ts.Index(D).explain("", 1).score == 0


def test_users_text_stays_text():
    text = "<script>\x1b[2J\n\u202e\ud800$x$"
    found = ts.Index([[text], ["b"]], ids=["<b>\x07", "2"]).explain([text, "<i>\r"], "<b>\x07")
    assert all(line.isprintable() for line in str(found).split("\n"))
    assert len(str(found).split("\n")) == 5
    page = found._repr_html_()
    assert "&lt;script&gt;" in page
    assert not any(markup in page for markup in ("<script", "<b>", "<i>", "$x$"))


@given(corpora, queries, weightings, st.randoms(use_true_random=False))
def test_given_documents_score_as_hits_do(documents, query, weighting, random):
    index = ts.Index(documents, weighting=weighting)
    hits = list(index.search(query, 100)) * 2
    random.shuffle(hits)
    assert index.score(query, [hit.id for hit in hits]).tolist() == [hit.score for hit in hits]


def test_scoring_what_is_no_hit():
    index = ts.Index(D)
    assert index.score("apple", np.array([3, 2])).tolist() == [0, 0]
    assert index.score("apple", [3], weighting="dirichlet:mu=4")[0] == pytest.approx(-math.log(2))
    index.delete([1])
    with pytest.raises(ts.UnknownIdError, match="id 1"):
        index.score("apple", [0, 1])
    with pytest.raises(ts.UnknownIdError, match="id 1"):
        index.explain("apple", 1)
    with pytest.raises(TypeError, match="ids must be a list"):
        index.score("apple", "01")


@given(corpora, corpora)
def test_statistics_count_the_live_documents(gone, documents):
    index, reference = ts.Index(gone), ReferenceIndex(documents)
    index.add(documents)
    index.delete(range(len(gone)))
    df, tokens = reference.df, reference.tokens
    average = tokens / max(len(documents), 1)
    assert index.statistics() == (len(documents), tokens, len(df), df.total(), average)
    assert index.term_statistics() == {term: (df[term], reference.cf[term]) for term in df}
    assert index.term_statistics("A zebra") == {"a": (df["a"], reference.cf["a"]), "zebra": (0, 0)}
    for id, text in zip(index, documents, strict=True):
        counts = Counter(index.analyzer(text))
        expected = counts.total(), len(counts), max(counts.values(), default=0), len(text.encode())
        assert index.document_statistics(id) == expected


def test_a_subclass_of_bm25_is_not_taken_for_bm25():
    class Flat(ts.BM25):
        def document_weights(self, terms):
            return terms.tf

    texts = ["a a b", "a c"]
    (term,) = ts.Index(texts).explain("a", 0, weighting=Flat()).terms
    assert term.document == (2, 2, 1, 1, 2)
    with pytest.raises(TypeError, match="built-in models"):
        ReferenceIndex(texts).search("a", weighting=Flat())
