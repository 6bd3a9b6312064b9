import os
import signal
import sys
import threading

import numpy as np
import pytest
from hypothesis import given
from oracle import assert_identical, corpora, queries, weightings

import termspace as ts

FRUIT = ["the red apple pie", "the green apple tart", "the blue sky above", "the deep blue sea"]


@given(corpora, queries, weightings)
def test_the_table_of_query_weights_gives_the_formulas_bits(documents, query, weighting):
    tabled, plain = (
        ts.Index(documents, weighting=weighting),
        ts.Index(documents, weighting=weighting),
    )
    plain._state.scorer(None)._table.is_usable = False
    assert tabled.query_vector(query) == plain.query_vector(query)


class DoubledCosine(ts.Weighting):
    def query_weights(self, terms):
        return 2 * terms.normalised(self.document_weights)

    def document_weights(self, terms):
        return terms.tf


def test_a_formula_that_works_on_after_normalising_is_not_tabled():
    vector = ts.Index(FRUIT).query_vector("red apple", weighting=DoubledCosine())
    assert vector == pytest.approx({"red": 2**0.5, "apple": 2**0.5})


def test_results_stay_the_same_once_a_small_index_is_prepared_whole():
    index = ts.Index(FRUIT)
    for number in range(10):
        assert not index.search(f"zebra{number}")
    assert index._state.scorer(None).prepared.is_whole
    assert_identical(index.search("blue zebra apple"), ts.Index(FRUIT).search("blue zebra apple"))
    assert index.join(["apple zebra"])[0] == ts.Index(FRUIT).join(["apple zebra"])[0]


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
def test_ctrl_c_stops_an_endless_batch(threads):
    index, started = ts.Index(FRUIT * 5000), threading.Event()

    def endless():
        while True:
            started.set()
            yield "the blue apple"

    threading.Thread(target=lambda: started.wait() and os.kill(os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        index.search_batch(endless(), threads=threads)
    assert index.search("sea", 1).ids.tolist() == [3]
