"""A LangChain retriever that can be changed, saved, and kept in step by the indexing API."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self
from uuid import uuid4

from termspace._base.batches import iterate
from termspace._base.extras import needs_extra
from termspace.analysis import Analyzer
from termspace.analysis.tokens import Tokenizer
from termspace.index import Index
from termspace.integrations import langchain_records
from termspace.integrations.options import narrowed, reusable
from termspace.search.hits import Hit
from termspace.segments.ids import Id, spells_integer
from termspace.weighting import Weighting

with needs_extra("langchain"):
    from langchain_core.callbacks import CallbackManager
    from langchain_core.documents import Document
    from langchain_core.indexing import DeleteResponse, DocumentIndex, UpsertResponse
    from langchain_core.runnables import RunnableConfig, ensure_config, run_in_executor
    from pydantic import Field, SkipValidation, field_validator, model_validator

# Metadata fields of the retriever's own.
_RECORD = "_langchain"  # a document's id and whole metadata
_REPEATED_ID = "_langchain_id"  # of a document that shares its id with an earlier one


class Retriever(DocumentIndex):
    """Searches and changes an index built with `store=True`, or one from `from_documents`.

    `invoke` also takes `k` and the options of `Index.search`, for that one call. Its filters
    narrow the retriever's own, and never lift them.
    """

    index: Index
    k: int = Field(default=4, ge=0)
    options: dict[str, Any] = Field(default_factory=dict)
    """Options of `Index.search` for every search, such as `weighting` and `where`."""
    score_key: str | None = None
    """The key in each result's metadata that gets its score, if any."""
    documents: SkipValidation[dict[Any, Document]] = Field(default_factory=dict, repr=False)
    """What to return for each id, in place of the index's stored text and metadata.

    Added documents are held here only if the index could not give them back as they were.
    """

    # A misplaced filter must not be ignored, nor an assigned one used up by a search.
    model_config = {"extra": "forbid", "validate_assignment": True}  # noqa: RUF012

    @field_validator("options")
    @classmethod
    def _copy_filters(cls, options: dict[str, Any]) -> dict[str, Any]:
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
        index = Index(analyzer=analyzer, weighting=weighting, store=True)
        index.notes = {"filter_by": list(iterate("filter_by", filter_by))}
        retriever, keyed = cls(index=index, **settings), {}
        for document in _checked(documents):
            own = None if document.id in keyed else document.id
            keyed[_new_id() if own is None else own] = document
        retriever._put(keyed)
        return retriever

    @classmethod
    def from_texts(
        cls,
        texts: Iterable[str],
        metadatas: Iterable[dict[str, Any]] | None = None,
        *,
        ids: Iterable[str] | None = None,
        **settings: Any,
    ) -> Self:
        """`from_documents`, given their parts."""
        contents = list(iterate("texts", texts))
        rows = _one_each("metadatas", metadatas, len(contents))
        each = zip(contents, rows, _one_each("ids", ids, len(contents)), strict=True)
        documents = (Document(text, metadata=row or {}, id=id) for text, row, id in each)
        return cls.from_documents(documents, **settings)

    @classmethod
    def open(
        cls,
        path: str | os.PathLike[str],
        *,
        tokenizer: Tokenizer | None = None,
        weighting: Weighting | str | None = None,
        **settings: Any,
    ) -> Self:
        """As `Index.open`. Settings such as `k` and `options` are not saved: give them again."""
        return cls(index=Index.open(path, tokenizer=tokenizer, weighting=weighting), **settings)

    def save(self, path: str | os.PathLike[str] | None = None, *, overwrite: bool = False) -> None:
        """As `Index.save`."""
        for id in filter(self.index.__contains__, self.documents):
            odd = "".join(
                f"; {key!r} is a {type(value).__name__}"
                for key, value in self.documents[id].metadata.items()
                if langchain_records.encode(None, {key: value}) is None
            )
            raise ValueError(
                f"cannot save document {id!r}: it must be a plain Document, whose metadata holds "
                f"only dates and what JSON does{odd}"
            )
        self.index.save(path, overwrite=overwrite)

    def add_documents(
        self, documents: Iterable[Document], *, ids: Iterable[str] | None = None
    ) -> list[str]:
        """Add documents, all or none, in place of any with the same ids. Returns their ids."""
        given, named = _checked(documents), []
        for document, id in zip(given, _one_each("ids", ids, len(given)), strict=True):
            own = document.id if id is None else str(id)
            named.append(document.model_copy(update={"id": _new_id() if own is None else own}))
        self._put({str(document.id): document for document in named})
        self._delete_repeats([document.id for document in named])
        return [str(document.id) for document in named]

    def upsert(self, items: Sequence[Document], /, **unused: Any) -> UpsertResponse:
        """`add_documents`, as the indexing API calls it."""
        return UpsertResponse(succeeded=self.add_documents(items), failed=[])

    def delete(self, ids: list[str] | None = None, **unused: Any) -> DeleteResponse:
        """Delete the documents that have these ids. Unknown ones are passed over."""
        if ids is None:
            raise ValueError("delete needs the ids of the documents")
        held = self._held(ids)
        self.index.delete(held)
        self._delete_repeats(held)
        for id in held:
            self.documents.pop(id, None)
        gone = list(map(str, held))
        return DeleteResponse(succeeded=gone, num_deleted=len(gone), failed=[], num_failed=0)

    def get(self, ids: Sequence[str], /, **unused: Any) -> list[Document]:
        """The documents that have these ids. Unknown ones are passed over."""
        now = self.index.searcher()
        held = (id for id in self._held(ids) if id in now)
        return [self.documents.get(id) or _restored(id, now[id], now.metadata(id)) for id in held]

    def _held(self, ids: Iterable[str]) -> list[Id]:
        """The index's ids for these, which LangChain has as strings."""
        named = dict.fromkeys(map(str, iterate("ids", ids)))
        forms = (id if id in self.index or not spells_integer(id) else int(id) for id in named)
        return [id for id in forms if id in self.index]

    def _put(self, keyed: dict[str, Document]) -> None:
        fields = [*self.index.notes.get("filter_by", ()), *self.index.searcher().metadata_kinds]
        fields = [field for field in fields if field != _REPEATED_ID]
        rows, unsavable = [], {}
        for id, document in keyed.items():
            row = {field: document.metadata.get(field) for field in fields}
            row[_RECORD] = langchain_records.encode(document.id, document.metadata)
            if document.id not in (None, id):
                row[_REPEATED_ID] = document.id
            if row[_RECORD] is None or type(document) is not Document or not self.index.store:
                unsavable[id] = document
            rows.append(row)
        texts = [document.page_content for document in keyed.values()]
        self.index.upsert(texts, ids=list(keyed), metadata=rows)
        for id in keyed.keys() - unsavable.keys():
            self.documents.pop(id, None)
        self.documents.update(unsavable)

    def _delete_repeats(self, ids: list[Any]) -> None:
        if _REPEATED_ID in self.index.searcher().metadata_kinds:
            self.index.delete(where={_REPEATED_ID: {"in": ids}})

    def invoke(
        self, input: str, config: RunnableConfig | None = None, **kwargs: Any
    ) -> list[Document]:
        """With no callback or tracer to report to, a run's bookkeeping would be half the time."""
        is_plain = type(self) is Retriever and not (config or kwargs)
        if is_plain and not CallbackManager.configure(ensure_config().get("callbacks")).handlers:
            return self._get_relevant_documents(input)
        return super().invoke(input, config, **kwargs)

    def _get_relevant_documents(
        self, query: str, *, run_manager: Any = None, **options: Any
    ) -> list[Document]:
        options.pop("verbose", None)  # LangChain's own
        own: dict[str, Any] = {"k": self.k, **self.options}
        hits = self.index.search(query, **(narrowed(own, options) if options else own))
        if self.documents and self.score_key is None:
            held: list[Any] = list(map(self.documents.get, hits.ids.tolist()))
            if all(held):
                return held
        return [self._document(hit) for hit in hits]

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: Any = None, **options: Any
    ) -> list[Document]:
        return await run_in_executor(None, self._get_relevant_documents, query, **options)

    def _document(self, hit: Hit) -> Document:
        document = self.documents.get(hit.id) or _restored(hit.id, hit.text, hit.metadata)
        if self.score_key is None:
            return document
        metadata = {**document.metadata, self.score_key: hit.score}
        return document.model_copy(update={"metadata": metadata})


def _new_id() -> str:
    return str(uuid4())


def _checked(documents: Iterable[Document]) -> list[Document]:
    given = list(iterate("documents", documents))
    for position, document in enumerate(given):
        if not isinstance(document, Document):
            raise TypeError(f"document {position} is {type(document).__name__}, not Document")
    return given


def _one_each(name: str, values: Iterable[Any] | None, documents: int) -> list[Any]:
    given = [None] * documents if values is None else list(iterate(name, values))
    if len(given) != documents:
        raise ValueError(f"there are {len(given)} {name} for {documents} documents")
    return given


def _restored(key: Id, stored: Any, row: dict[str, Any]) -> Document:
    id, metadata = langchain_records.decode(row[_RECORD]) if _RECORD in row else (str(key), row)
    return Document(_plain(stored), id=id, metadata=metadata)


def _plain(stored: Any) -> str:
    """A text, a list of tokens, or a mapping of fields, as one text."""
    if isinstance(stored, Mapping):
        return "\n\n".join(_plain(field) for field in stored.values() if field)
    return stored if isinstance(stored, str) else " ".join(stored)
