import os
import signal
import sys
import threading
import weakref
from dataclasses import asdict
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from oracle import assert_identical, corpora, queries, weightings

import termspace as ts
from termspace.weighting import resolve

FRUIT = ["the red apple pie", "the green apple tart", "the blue sky above", "the deep blue sea"]


@given(corpora, queries, weightings)
def test_compiled_shapes_give_the_formulas_bits(documents, query, weighting):
    model = resolve(weighting)
    undeclared = type("Own", (type(model),), {})(**asdict(model))  # a subclass runs in NumPy
    index = ts.Index(documents, weighting=model)
    assert index.query_vector(query) == index.query_vector(query, weighting=undeclared)
    assert_identical(index.search(query, 50), index.search(query, 50, weighting=undeclared))


class DoubledCosine(ts.Weighting):
    def query_weights(self, terms):
        return 2 * terms.normalised(self.document_weights)

    def document_weights(self, terms):
        return terms.tf


def test_a_formula_that_may_work_on_after_normalising():
    vector = ts.Index(FRUIT).query_vector("red apple", weighting=DoubledCosine())
    assert vector == pytest.approx({"red": 2**0.5, "apple": 2**0.5})


@pytest.mark.parametrize(
    ("own", "asked", "is_in_place"),
    [
        ("bm25", "bm25:k1=0.5", True),
        ("bm25", "bm25+", True),
        ("bm25", "bm25:b=0", False),
        ("bm25", "tfidf", False),
        ("tfidf", "lnc.ntc:slope=0.75", True),
        ("Lnu.ltu", "bm25", True),
        ("pivoted", "pivoted", True),
        ("dirichlet", "dirichlet", False),
    ],
)
def test_saved_levels_serve_the_weightings_that_they_bound(tmp_path, own, asked, is_in_place):
    ts.Index([*FRUIT, "sea", "sea " * 40], weighting=own).save(tmp_path)
    searcher = ts.Index.open(tmp_path).searcher()
    assert searcher.search("blue sea", weighting=asked)
    assert searcher.scorer(asked).is_in_place == is_in_place
    assert (searcher.scorers.cache.nbytes == 0) == is_in_place


def test_compacting_sets_levels_for_a_new_weighting():
    index = ts.Index(FRUIT)
    index.weighting = "tfidf"
    before = index.search("blue apple")
    assert not index.searcher().scorer(None).is_in_place
    index.compact()
    assert index.searcher().scorer(None).is_in_place
    assert_identical(index.search("blue apple"), before)


def test_a_batch_may_reuse_one_list_for_every_query():
    def reused():
        tokens = []
        for word in ("red", "green", "sea"):
            tokens[:] = [word]
            yield tokens

    assert [hits.ids.tolist() for hits in ts.Index(FRUIT).search_batch(reused())] == [[0], [1], [3]]


@pytest.mark.parametrize("threads", [2, 5])
def test_threads_change_no_bit(threads):
    random = np.random.default_rng(0)
    texts = [" ".join(map(str, random.zipf(1.3, 12))) for _ in range(3000)]
    index = ts.Index(texts, cache_bytes=100_000)
    assert index.search_batch(texts[:700], threads=threads) == index.search_batch(
        texts[:700], threads=1
    )


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_stops_a_long_batch(threads):
    index, started = ts.Index(FRUIT * 5000), threading.Event()

    def endless():
        for _ in range(10**7):
            started.set()
            yield "the blue apple"

    threading.Thread(target=lambda: started.wait() and os.kill(os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        index.search_batch(endless(), threads=threads)
    assert index.search("sea", 1).ids.tolist() == [3]


class Odds(ts.Weighting):
    def query_weights(self, terms):
        return terms.tf

    def document_weights(self, terms):
        return np.log((terms.collection.documents - terms.df) / terms.df)


def test_a_model_that_fails_on_one_term_still_searches_the_others():
    index = ts.Index(FRUIT, weighting=Odds())
    for word in ("red", "green", "sky", "sea", "pie", "tart"):
        assert index.search(word).scores.tolist() == pytest.approx([np.log(3)])


def powered(terms, power):
    return terms.tf**power


class Powered(ts.Weighting):
    power: float
    form: str

    def query_weights(self, terms):
        return terms.tf

    def document_weights(self, terms):
        table = np.array([self.power])
        formulas = {
            "keyword": lambda each, *, power=self.power: each.tf**power,
            "partial": partial(powered, power=self.power),
            "array": lambda each: each.tf ** table[0],
        }
        return terms.normalised(formulas[self.form])


@pytest.mark.parametrize("form", ["keyword", "partial", "array"])
def test_norms_are_shared_by_equal_formulas_only(form):
    index = ts.Index(["a a b", "b"])
    for power, word in ((1, "b"), (1, "a"), (2, "b")):
        scores = dict(index.search(word, weighting=Powered(power, form)))
    assert scores[0] == pytest.approx(17**-0.5)
    assert len(index.searcher().collection._norms) == 2


def test_a_model_with_its_own_init_is_refused():
    with pytest.raises(TypeError, match="annotated"):
        type("Own", (ts.Weighting,), {"__init__": lambda self: None})


def test_kept_hits_hold_neither_an_old_cache_nor_the_callers_query():
    index, query = ts.Index(FRUIT, store=True), {"apple": 1.0}
    hit, scorer = index.search(query)[0], weakref.ref(index.searcher().scorer(None))
    query.clear()
    index.delete([3])
    assert scorer() is None
    assert hit.snippet().matches


def test_terms_of_token_lists_can_be_required_and_excluded():
    index = ts.Index([["new york", "Apple", "x"], ["new", "york", "x"]])
    assert index.search(["x"], require=["new york"]).ids.tolist() == [0]
    assert index.search(["x"], exclude="Apple").ids.tolist() == [1]


def test_an_unknown_option_is_named():
    with pytest.raises(TypeError, match="no option 'filter'"):
        ts.Index(FRUIT).search("red", filter={})


class TwoNorms(ts.Weighting):
    def query_weights(self, terms):
        return terms.tf

    def document_weights(self, terms):
        one, two = (terms.norm(lambda each: each.tf**power, 1) for power in (1, 2))  # noqa: B023
        return two / one


def test_one_lambda_may_stand_for_two_norms():
    index = ts.Index(["a a b", "b"], weighting=TwoNorms())
    assert [dict(index.search(word))[0] for word in "ab"] == pytest.approx([5 / 3] * 2)
    assert len(index.searcher().collection._norms) == 2


def test_a_searcher_cannot_be_changed():
    index = ts.Index(FRUIT)
    index.notes = {"rows": [1]}
    index.searcher().notes["rows"].append(2)
    assert index.notes == {"rows": [1]}
    with pytest.raises(AttributeError, match="immutable"):
        del index.searcher().snapshot


def test_a_searcher_shows_no_later_change():
    index = ts.Index(FRUIT, store=True)
    searcher, before = index.searcher(), index.search("blue apple")
    index.delete([0])
    index.add(["blue apple"])
    assert_identical(searcher.search("blue apple"), before)
    assert (len(searcher), searcher[0], 4 in searcher) == (4, FRUIT[0], False)
    with pytest.raises(AttributeError, match="immutable"):
        searcher.snapshot = None


def test_levels_still_serve_when_the_average_length_has_drifted():
    texts, more = [" ".join([text] * 9) for text in FRUIT] * 50, ["apple"] * 400
    index = ts.Index(texts)
    index.add(more)
    first = index.searcher().snapshot.parts[0].segment
    assert len(first) == len(texts)
    assert index.searcher().scorer(None).is_in_place
    assert_identical(index.search("blue apple"), ts.Index(texts + more).search("blue apple"))
    index.compact()
    assert index.searcher().snapshot.parts[0].segment is not first


def test_frequencies_follow_each_delete_after_many():
    texts = [{"text": f"all w{n % 2} w{n % 40} u{n}"} for n in range(2000)]
    index, live = ts.Index(texts, fields={"text": 1}), dict(enumerate(texts))
    for gone in [range(1, 1200, 4), *([n] for n in range(0, 90, 6))]:
        index.delete(gone)
        live = {id: text for id, text in live.items() if id not in gone}
        fresh = ts.Index(live.values(), ids=list(live), fields={"text": 1})
        assert_identical(index.search("all w0 w6 u6 u7", 50), fresh.search("all w0 w6 u6 u7", 50))
    assert index.searcher().snapshot.parts[0].earlier


@pytest.mark.parametrize("name", ["ltc.ltc", "atc.ntn", "Lnu.ltu", "bm25:b=0.1", "dirichlet"])
def test_compiled_overlays_have_the_bits_of_the_numpy_formula(name, monkeypatch):
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{n}" for n in rng.zipf(1.3, rng.zipf(1.4) % 900)) for _ in range(3000)]
    queries = [" ".join(text.split()[:6]) for text in texts[:100]]

    def search():
        index = ts.Index(texts[:2500])
        index.add(texts[2500:])
        index.delete(range(0, 3000, 11))
        return index.search_batch(queries, 20, weighting=name)

    compiled = search()
    monkeypatch.setattr("termspace.scoring.formula.compiled_formula", lambda *_: None)
    assert compiled == search()
