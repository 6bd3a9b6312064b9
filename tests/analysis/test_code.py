import pytest
from hypothesis import given
from hypothesis import strategies as st

import termspace as ts

CODE = ts.Analyzer(tokenizer="code")


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("ThreadPoolExecutor", "thread threadpoolexecutor pool executor"),
        ("run_in_executor()", "run run_in_executor in executor"),
        ("__init__ _x", "init __init__ x _x"),
        ("get_HTTPServer", "get get_httpserver http httpserver server"),
        ("URLs IPv6 sha256 Base64Encoder", "urls ipv6 sha256 base64 base64encoder encoder"),
        ("os.path.join.", "os os.path os.path.join path path.join join"),
        ("std::map p->next", "std std::map map p p->next next"),
        ("ls -l --no-color=1", "ls l -l no no-color --no-color color 1"),
        ("a--b", "a b"),
        ("3.11", "3 3.11 11"),
        ("me@x.org", "me me@x me@x.org x x.org org"),
        ("http://a", "http http://a a"),
        ("größeÄnderung C++", "grösse grösseänderung änderung c++"),
        ("用run_it跑", "用 run run_it it 跑"),
    ],
)
def test_identifiers_whole_and_in_parts(text, terms):
    assert CODE(text) == terms.split()


def test_parts_are_stopped_and_stemmed_but_wholes_are_not():
    analyzer = ts.Analyzer("english", "english", tokenizer="code")
    assert analyzer.positions("runs_in_pools") == [("run", 0), ("runs_in_pools", 0), ("pool", 2)]


@given(
    st.lists(st.sampled_from(["os", "getURL", "_a_b", "7", "é"]), min_size=1, max_size=12),
    st.sampled_from([".", "/", "::", "-"]),
    st.data(),
)
def test_a_path_is_a_phrase_of_any_longer_one(names, connector, data):
    start = data.draw(st.integers(0, len(names) - 1))
    end = data.draw(st.integers(start + 1, len(names)))
    shift = sum(not word.is_compound for word in CODE.words(" ".join(names[:start])))
    phrase = CODE.positions(connector.join(names[start:end]))
    assert {(term, shift + at) for term, at in phrase} <= set(CODE.positions(connector.join(names)))


@pytest.mark.parametrize("unit", ["a.", "a_", "-a", "aB", "_", "-", "_.a"])
def test_terms_grow_in_proportion_to_a_long_identifier(unit):
    text = unit * 20_000
    assert sum(map(len, CODE(text))) < 30 * len(text)


def test_it_is_saved_with_the_index(tmp_path):
    texts = ["a pool of threads, and a thread", "class ThreadPoolExecutor", "an executor"]
    ts.Index(texts, analyzer=CODE).save(tmp_path)
    index = ts.Index.open(tmp_path)
    assert index.analyzer == CODE and not index.refresh()
    assert index.search("thread pool executor")[0].id == 1
    assert [hit.id for hit in index.search("threadpoolexecutor")] == [1]
