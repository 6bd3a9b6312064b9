import pytest

import termspace as ts

pytest.importorskip("langchain_tests")

from langchain_core.documents import Document
from langchain_tests.integration_tests import RetrieversIntegrationTests
from langsmith import tracing_context

from termspace.integrations.langchain import Retriever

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


async def test_documents_come_back_as_given():
    retriever = Retriever.from_documents(iter(DOCUMENTS), filter_by=["year"], k=2)
    assert retriever.invoke("apple tart", verbose=False) == [DOCUMENTS[1], DOCUMENTS[0]]
    assert retriever.invoke("zebra") == []
    assert await retriever.ainvoke("apple", k=1, where={"year": 2022}) == [DOCUMENTS[2]]


def test_scores_go_in_a_copy():
    retriever = Retriever.from_documents(DOCUMENTS, score_key="score", weighting="bm25")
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
