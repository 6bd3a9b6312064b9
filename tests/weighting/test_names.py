import pytest
from hypothesis import given
from oracle import weightings

import termspace as ts
from termspace.weighting import resolve


@given(weightings)
def test_a_short_name_resolves_to_its_model(model):
    assert resolve(str(model)) == model


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("bm25", ts.BM25()),
        ("bm25:k1=0.9,b=0.4", ts.BM25(0.9, 0.4)),
        ("bm25+:delta=2", ts.BM25(variant="bm25+", delta=2)),
        ("lnc.ltc:slope=0.6", ts.Smart("lnc.ltc", slope=0.6)),
        ("Lnu.ltu:log_base=10", ts.Smart("Lnu.ltu", log_base=10)),
        ("dirichlet:mu=2000", ts.Dirichlet(2000)),
        ("sklearn:sublinear_tf=true,norm=none", ts.SklearnTfidf(sublinear_tf=True, norm=None)),
    ],
)
def test_names(name, model):
    assert resolve(name) == model
    assert str(model) == name


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("okapi", "unknown weighting 'okapi'.*bm25"),
        ("lzc.ltc", r"document frequency \(n, t, p\)"),
        ("tfc.nfx", "Salton and Buckley's letters, ours are 'ntc.atn'"),
        ("lfc", "gensim's letters, ours are 'ltc.ltc'"),
        ("bm25:", "write parameters as in"),
        ("bm25:k=1", "no parameter 'k'; it has k1, b, variant, delta"),
        ("bm25:b=1,b=0", "given twice"),
        ("bm25:b=1.5", r"b must be in \[0, 1\]"),
        ("bm25:k1=nan", r"k1 must be in \[0, inf\)"),
        ("bm25:k1=high", "k1 must be a number"),
        ("bm25:delta=1", "only the variants"),
        ("dirichlet:mu=0", r"mu must be in \(0, inf\)"),
        ("ltn.ltn:slope=0.5", "a slope needs the norm"),
        ("sklearn:binary=1", "True or False"),
    ],
)
def test_a_bad_name_is_told_what_is_allowed(name, message):
    with pytest.raises(ValueError, match=message):
        resolve(name)
