from datetime import UTC, date, datetime

import numpy as np
import pytest
from langchain_core import indexing
from langchain_core.documents import Document
from langchain_core.runnables import RunnableLambda
from langchain_core.tracers.context import collect_runs
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler
from langchain_tests.integration_tests import RetrieversIntegrationTests, indexer
from langsmith import tracing_context

import termspace as ts
from termspace.integrations import options as narrowing
from termspace.integrations.langchain import Retriever
from termspace.search.request import Options

TEXTS = ["red apple pie", "green apple tart", "an apple a day", "deep blue sea"]
DOCUMENTS = [
    Document(text, id="same", metadata={"year": 2020 + n, "source": {"page": n}})
    for n, text in enumerate(TEXTS)
]


@pytest.fixture(autouse=True)
def no_tracing():
    """Whatever the environment asks for, send nothing anywhere."""
    with tracing_context(enabled=False):
        yield


class TestStandard(RetrieversIntegrationTests):
    retriever_constructor = Retriever
    retriever_query_example = "apple"

    @property
    def retriever_constructor_params(self):
        return {"index": ts.Index(TEXTS, store=True)}


class TestIndexer(indexer.DocumentIndexerTestSuite):
    @pytest.fixture
    def index(self):
        return Retriever.from_texts([])


class TestAsyncIndexer(indexer.AsyncDocumentIndexTestSuite):
    @pytest.fixture
    def index(self):
        return Retriever.from_texts([])


def test_the_indexing_api_keeps_a_saved_retriever_in_step(tmp_path):
    records = indexing.InMemoryRecordManager("notes")
    Retriever.from_texts([], filter_by=["source"]).save(tmp_path / "index")

    def sync(**files):
        retriever = Retriever.open(tmp_path / "index")
        documents = [Document(text, metadata={"source": name}) for name, text in files.items()]
        done = indexing.index(documents, records, retriever, cleanup="full", key_encoder="sha256")
        retriever.save()
        return done["num_added"], done["num_skipped"], done["num_deleted"]

    assert sync(a="red apple", b="green apple", c="sour apple") == (3, 0, 0)
    assert sync(a="red apple", b="baked apple") == (1, 1, 2)
    retriever = Retriever.open(tmp_path / "index")
    assert [each.page_content for each in retriever.invoke("apple")] == ["red apple", "baked apple"]
    assert retriever.invoke("apple", where={"source": "b"})[0].metadata == {"source": "b"}


def test_saving_keeps_ids_and_nested_metadata_or_refuses(tmp_path):
    metadata = {"at": [date(2024, 1, 2), datetime(2024, 1, 2, tzinfo=UTC)], "page": {"n": None}}
    retriever = Retriever.from_texts(["apple"], [metadata], ids=["a"])
    odd = Document("pear", id="p", metadata={"span": (1, 2), "any": object()})
    assert retriever.add_documents([odd]) == ["p"] and retriever.invoke("pear") == [odd]
    with pytest.raises(ValueError, match=r"cannot save document 'p'.*'span' is a tuple"):
        retriever.save(tmp_path / "index")
    retriever.add_documents(
        [Document("pear", metadata={"gap": float("nan"), "n": np.int64(2)})], ids=["p"]
    )
    retriever.save(tmp_path / "index")
    found = Retriever.open(tmp_path / "index").invoke("apple", ids=["a"])
    assert found == [Document("apple", id="a", metadata=metadata)]


def test_deleting_an_id_deletes_every_document_that_has_it():
    retriever = Retriever.from_documents(DOCUMENTS)
    retriever.delete(["same"])
    assert not len(retriever.index)
    numbered = tenants()
    assert numbered.delete(["1", "x"])["succeeded"] == ["1"] and not numbered.get(["1"])


async def test_documents_come_back_as_given():
    retriever = Retriever.from_documents(iter(DOCUMENTS), filter_by=["year"], k=2)
    assert retriever.invoke("apple tart", verbose=False) == [DOCUMENTS[1], DOCUMENTS[0]]
    assert retriever.invoke("zebra") == []
    assert await retriever.ainvoke("apple", k=1, where={"year": 2022}) == [DOCUMENTS[2]]


def tenants(**options):
    rows = [{"tenant": tenant, "year": year} for tenant in "ab" for year in (1, 2, 3)]
    texts = ["apple", "apple red pie", "apple red tart cream"] * 2
    return Retriever(index=ts.Index(texts, metadata=rows, store=True), k=9, options=options)


def numbers(documents):
    return sorted(int(document.id) for document in documents)


@pytest.mark.parametrize(
    ("name", "own", "call", "alone", "both"),
    [
        ("where", {"tenant": "a"}, {"year": 2}, [0, 1, 2], [1]),
        ("where", {"tenant": "a"}, {"tenant": "b"}, [0, 1, 2], []),
        ("where", {"tenant": "a"}, {}, [0, 1, 2], [0, 1, 2]),
        ("where", {"tenant": "a"}, {"$or": [{"tenant": "b"}, {"year": 1}]}, [0, 1, 2], [0]),
        ("where", {"year": {"gte": 2}}, {"year": {"gte": 0, "lt": 3}}, [1, 2, 4, 5], [1, 4]),
        ("ids", {0, 1}, range(1, 5), [0, 1], [1]),
        ("ids", [], [1], [], []),
        ("ids", [1], [], [1], []),
        ("require", "tart red", ["apple"], [2, 5], [2, 5]),
        ("require", ["red"], "pie apple", [1, 2, 4, 5], [1, 4]),
        ("exclude", "pie zebra", ["tart"], [0, 2, 3, 5], [0, 3]),
        ("exclude", ["red"], "", [0, 3], [0, 3]),
        ("min_score", 99, 0, [], []),
        ("min_score", 0, 99, [0, 1, 2, 3, 4, 5], []),
    ],
)
async def test_a_call_s_filters_narrow_the_retriever_s_own(name, own, call, alone, both):
    retriever = tenants(**{name: own})
    for value, expected in [(call, both), (None, alone)]:
        found = [
            retriever.invoke("apple", **{name: value}),
            await retriever.ainvoke("apple", **{name: value}),
            *retriever.batch(["apple"] * 2, **{name: value}),
            *await retriever.abatch(["apple"] * 2, **{name: value}),
        ]
        assert list(map(numbers, found)) == [expected] * 6


def test_every_filter_of_a_search_can_be_narrowed():
    assert set(narrowing._BOTH) == set(Options.__annotations__) - {
        "fields",
        "weighting",
        "boost",
        "proximity",
    }


def test_a_filter_given_as_an_iterator_holds_for_every_call():
    retriever = tenants(exclude=iter(["red"]), ids=iter([0, 1, 2]))
    assert [numbers(retriever.invoke("apple")) for _ in range(2)] == [[0], [0]]


def test_a_call_may_change_the_weighting_but_not_hide_a_mistake():
    retriever = tenants(weighting="bm25", ids=[2], min_score=0)
    retriever.score_key = "score"
    assert retriever.invoke("red tart", weighting="nnn.nnn")[0].metadata["score"] == 2
    with pytest.raises(TypeError, match="ids are all int"):
        retriever.invoke("apple", ids=["2"])
    with pytest.raises(ValueError, match="min_score"):
        retriever.invoke("apple", min_score=float("nan"))


def test_scores_go_in_a_copy():
    retriever = Retriever.from_documents(DOCUMENTS, score_key="score")
    expected = ts.Index(TEXTS).search("sea", weighting="bm25")[0].score
    assert retriever.invoke("sea")[0].metadata["score"] == expected
    assert "score" not in DOCUMENTS[3].metadata


def test_stored_fields_and_metadata():
    index = ts.Index(
        [{"title": "Sea", "text": "deep"}, {"title": None, "text": "sea"}],
        ids=["a", "b"],
        metadata=[{"year": 1}, {"year": 2}],
        fields={"title": 2, "text": 1},
        store=True,
    )
    found = Retriever(index=index, options={"where": {"year": 1}}).invoke("sea")
    assert found == [Document("Sea\n\ndeep", id="a", metadata={"year": 1})]


def test_mistakes_are_refused_at_once():
    with pytest.raises(ValueError, match="store=True"):
        Retriever(index=ts.Index(TEXTS))
    with pytest.raises(ValueError, match="where"):
        Retriever(index=ts.Index(TEXTS, store=True), where={"year": 1})
    with pytest.raises(TypeError, match="document 0 is str"):
        Retriever.from_documents(TEXTS)


@pytest.mark.parametrize(("name", "call", "found"), [("exclude", "x", "1"), ("require", "a", "0")])
def test_a_call_does_not_split_the_retrievers_own_term(name, call, found):
    index = ts.Index([["new york", "a"], ["new", "a"]], store=True)
    retriever = Retriever(index=index, options={name: "new york"})
    assert [each.id for each in retriever.invoke("a", **{name: call})] == [found]


def test_an_iterator_inside_a_filter_holds_for_every_call():
    index = ts.Index(["a", "a"], metadata=[{"tenant": "x"}, {"tenant": "y"}], store=True)
    where = {"$or": [{"tenant": {"not_in": iter(["x"])}}]}
    retriever = Retriever(index=index, options={"where": where})
    assert [each.id for _ in range(2) for each in retriever.invoke("a")] == ["1", "1"]


def test_filters_are_copied_when_the_retriever_is_made():
    index = ts.Index(["a", "a"], metadata=[{"tenant": "x"}, {"tenant": "y"}], store=True)
    barred, ids = {"y"}, [0, 1]
    options = {"where": {"$and": [{"tenant": {"not_in": barred}}]}, "ids": ids}
    retriever = Retriever(index=index, options=options)
    barred.clear(), ids.pop(0), options["where"].clear()
    assert [each.id for each in retriever.invoke("a")] == ["0"]


def test_a_run_is_reported_to_whoever_listens():
    retriever = Retriever.from_texts(["a leaf", "a root"])
    with collect_runs() as collected:
        found = retriever.invoke("leaf")
    assert [run.outputs for run in collected.traced_runs] == [{"documents": found}]
    assert retriever.invoke("leaf") == found
    listener = RunCollectorCallbackHandler()
    RunnableLambda(lambda text: retriever.invoke(text)).invoke("leaf", {"callbacks": [listener]})
    assert [run.run_type for run in listener.traced_runs[0].child_runs] == ["retriever"]


def test_an_assigned_filter_holds_for_every_call():
    retriever = Retriever.from_texts(["a secret", "a"], ids=["x", "y"])
    retriever.options = {"exclude": iter(["secret"])}
    assert [each.id for _ in range(2) for each in retriever.invoke("a")] == ["y", "y"]


def test_metadata_cannot_tie_a_document_to_the_deletion_of_another():
    retriever = Retriever.from_texts(["a", "b"], ids=["x", "x"])
    retriever.add_documents([Document("c", id="y", metadata={"_langchain_id": "x"})])
    retriever.delete(["x"])
    assert [each.id for each in retriever.invoke("a b c")] == ["y"]
