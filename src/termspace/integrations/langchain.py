"""A LangChain retriever."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

from termspace._base.batches import iterate
from termspace._base.extras import needs_extra
from termspace.analysis import Analyzer
from termspace.index import Index
from termspace.integrations.options import narrowed, reusable
from termspace.search.hits import Hit
from termspace.weighting import Weighting

with needs_extra("langchain"):
    from langchain_core.documents import Document
    from langchain_core.retrievers import BaseRetriever
    from langchain_core.runnables import run_in_executor
    from pydantic import Field, SkipValidation, field_validator, model_validator


class Retriever(BaseRetriever):
    """Searches an index built with `store=True`, or the documents given to `from_documents`.

    `invoke` also takes `k` and the options of `Index.search`, for that one call. Its filters
    narrow the retriever's own, and never lift them.
    """

    index: Index
    k: int = Field(default=4, ge=0)
    options: dict[str, Any] = Field(default_factory=dict)
    """Options of `Index.search` for every call, such as `weighting` and `where`."""
    score_key: str | None = None
    """The key in each result's metadata that gets its score, if any."""
    documents: SkipValidation[Mapping[Any, Document]] = Field(default_factory=dict, repr=False)
    """What to return for each id, in place of the index's stored text and metadata."""

    model_config = {"extra": "forbid"}  # noqa: RUF012  # a misplaced filter must not be ignored

    @field_validator("options")
    @classmethod
    def _lasting(cls, options: dict[str, Any]) -> dict[str, Any]:
        return reusable(options)

    @model_validator(mode="after")
    def _has_texts(self) -> Self:
        if len(self.index) and not (self.index.store or self.documents):
            raise ValueError("this index does not keep its texts; build it with store=True")
        return self

    @classmethod
    def from_documents(
        cls,
        documents: Iterable[Document],
        *,
        analyzer: Analyzer | None = None,
        weighting: Weighting | str | None = None,
        filter_by: Iterable[str] = (),
        **settings: Any,
    ) -> Self:
        """Index documents, whose metadata may hold anything. `where` sees the keys `filter_by`."""
        held, keys = list(iterate("documents", documents)), list(iterate("filter_by", filter_by))
        for position, document in enumerate(held):
            if not isinstance(document, Document):
                raise TypeError(f"document {position} is {type(document).__name__}, not Document")
        rows = ({key: document.metadata.get(key) for key in keys} for document in held)
        index = Index(
            (document.page_content for document in held),
            metadata=rows if keys else None,
            analyzer=analyzer,
            weighting=weighting,
        )
        return cls(index=index, documents=dict(enumerate(held)), **settings)

    def _get_relevant_documents(
        self, query: str, *, run_manager: Any = None, **options: Any
    ) -> list[Document]:
        options.pop("verbose", None)  # LangChain's own
        hits = self.index.search(query, **narrowed({"k": self.k, **self.options}, options))
        return [self._document(hit) for hit in hits]

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: Any = None, **options: Any
    ) -> list[Document]:
        return await run_in_executor(None, self._get_relevant_documents, query, **options)

    def _document(self, hit: Hit) -> Document:
        document = self.documents.get(hit.id)
        if document is None:
            document = Document(_plain(hit.text), id=str(hit.id), metadata=hit.metadata)
        if self.score_key is None:
            return document
        metadata = {**document.metadata, self.score_key: hit.score}
        return document.model_copy(update={"metadata": metadata})


def _plain(stored: Any) -> str:
    """A text, a list of tokens, or a mapping of fields, as one text."""
    if isinstance(stored, Mapping):
        return "\n\n".join(_plain(field) for field in stored.values() if field)
    return stored if isinstance(stored, str) else " ".join(stored)
