import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import termspace as ts

ROWS = st.fixed_dictionaries(
    {},
    optional={
        "n": st.none() | st.integers(0, 3) | st.just(1.5),
        "s": st.none() | st.sampled_from("abc"),
        "tags": st.none() | st.lists(st.sampled_from("xyz"), max_size=3),
    },
)
STEPS = st.one_of(
    st.tuples(st.just("add"), st.lists(ROWS | st.just({}), max_size=40)),
    st.tuples(st.just("update"), st.dictionaries(st.integers(0, 99), ROWS, max_size=4)),
    st.tuples(st.just("delete"), st.sampled_from("abc")),
    st.tuples(st.sampled_from(["save", "compact", "pickle", "combine"]), st.none()),
)


def held(row):
    return {name: value for name, value in row.items() if value is not None}


@settings(max_examples=60, deadline=None)
@given(steps=st.lists(STEPS, max_size=10))
def test_changes_equal_those_of_plain_dicts(tmp_path_factory, steps):
    index, rows = ts.Index(["a"], metadata=[{"s": "a"}]), {0: {"s": "a"}}
    index.save(folder := tmp_path_factory.mktemp("updating") / "index")
    reader = ts.Index.open(folder)
    for step, argument in steps:
        seen = index
        if step == "add":
            rows |= dict(enumerate(map(held, argument), index.searcher().next_id))
            index.add(["a"] * len(argument), metadata=argument)
        elif step == "update" and rows:
            changes = {list(rows)[at % len(rows)]: row for at, row in argument.items()}
            index.update_metadata(changes.keys(), changes.values())
            rows |= {id: held(rows[id] | row) for id, row in changes.items()}
        elif step == "delete":
            index.delete(where={"s": argument})
            rows = {id: row for id, row in rows.items() if row.get("s") != argument}
        elif step == "save":
            index.save()
            (seen := reader).refresh()
        elif step == "compact":
            index.compact()
        elif step == "pickle":
            seen = pickle.loads(pickle.dumps(index))
        elif step == "combine":
            seen = ts.Index.combine([index])
        assert [(id, seen.metadata(id)) for id in seen] == list(rows.items())
        passing = [id for id, row in rows.items() if row.get("s") == "b"]
        assert seen.search("a", 999, where={"s": "b"}).ids.tolist() == passing


def files(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.tsbundle")}


def test_postings_are_not_rewritten_and_no_copy_holds_an_old_value(tmp_path):
    index = ts.Index(["a", "b"], metadata=[{"owner": "SECRET"}, {"owner": "x"}])
    index.save(home := tmp_path / "home")
    before, hits = files(home), index.search("a")
    index.update_metadata([0], [{"owner": "y"}])
    index.save()
    assert before.items() < files(home).items()
    assert hits[0].metadata == {"owner": "SECRET"}
    index.save(tmp_path / "copy")
    copies = [pickle.dumps(index), *files(tmp_path / "copy").values()]
    index.compact()
    index.save()
    assert not any(b"SECRET" in data for data in [*copies, *files(home).values()])
    assert ts.Index.open(home).metadata(0) == {"owner": "y"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda index: index.update_metadata([0, 7], [{"n": 5}] * 2), "no document has the id 7"),
        (lambda index: index.update_metadata([1, 1], [{"n": 5}] * 2), "id 1 is repeated"),
        (lambda index: index.update_metadata([0, 1], [{"n": 5}]), "2 ids, but 1 rows"),
        (lambda index: index.update_metadata([0, 1], [{"n": 5}, {"n": "x"}]), "'n' .* a string"),
        (lambda index: index.delete(where={"m": 1}), "no metadata field 'm'"),
        (lambda index: index.delete(where={}), "every document"),
        (lambda index: index.delete([0], where={"n": 1}), "either ids or where"),
        (lambda index: index.delete(), "either ids or where"),
    ],
)
def test_a_failed_change_changes_nothing(change, message):
    index = ts.Index(["a", "b"], metadata=[{"n": 1}, {"n": 2}])
    with pytest.raises((ValueError, TypeError, KeyError), match=message):
        change(index)
    assert [index.metadata(id) for id in index] == [{"n": 1}, {"n": 2}]


def test_a_change_sets_up_the_next_search_only_while_there_are_searches():
    index = ts.Index(["a b", "b c"])
    index.search("b")
    index.add(["b"])
    assert "scorers" in vars(index.searcher())
    index.add(["c"])
    assert "scorers" not in vars(index.searcher())
