import numpy as np
import pytest
from hypothesis import given
from oracle import assert_matches, corpora, queries

import termspace as ts
from termspace.reference import ReferenceIndex


class Likelihood(ts.Weighting):
    mu: float = 10.0

    def query_weights(self, terms):
        return terms.tf

    def document_weights(self, terms):
        return np.log1p(terms.tf / (self.mu * terms.cf / terms.collection.tokens))

    def document_offsets(self, documents):
        return np.log(self.mu / (documents.length + self.mu))


@given(corpora, queries)
def test_a_users_model_ranks_as_the_reference_does(documents, query):
    hits = ts.Index(documents).search(query, 5, weighting=Likelihood(mu=30))
    assert_matches(hits, ReferenceIndex(documents).rank(query, "dirichlet:mu=30"), 5)


@pytest.mark.parametrize("formula", ["query_weights", "document_weights", "document_offsets"])
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda values: values * np.nan, "NaN"),
        (lambda values: values + np.inf, "too large"),
        (lambda values: values * 1e300, "too large"),
        (lambda values: values[1:], "shape"),
        (lambda values: values[:, None], "shape"),
        (lambda values: 1.0, "float, not an array"),
        (lambda values: values * 1j, "not real numbers"),
    ],
)
def test_a_faulty_formula_gives_an_error_and_no_ranking(formula, spoil, message):
    methods = {formula: lambda self, entries: spoil(entries.length)}
    index = ts.Index(["a b", "a", "b c"], weighting=type("Faulty", (Likelihood,), methods)())
    for call, argument in ((index.search, 3), (index.explain, 0), (index.score, [0])):
        with pytest.raises(ValueError, match=f"{formula} of .*Faulty.*{message}"):
            call("a b", argument)
