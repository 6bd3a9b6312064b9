"""tantivy with ids and groups, so that it can be changed and filtered."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple, Self

import tantivy
from tantivy import FieldType, Occur, Query

from benchmarks.engines import tantivy as plain

SMALL_WRITER_BYTES = 15_000_000  # the least allowed, and so the quickest to set up for a commit


class Filter(NamedTuple):
    """Passes the groups from `first` to `last` of a field, or else all the others."""

    field: str
    first: int
    last: int
    negated: bool = False


class Adapter(plain.Adapter):
    def __init__(self, folder: Path, fields: Iterable[str] = ()) -> None:
        super().__init__(folder)
        builder = tantivy.SchemaBuilder()
        builder.add_text_field("text", index_option="freq")
        builder.add_integer_field("id", indexed=True)
        for field in fields:
            builder.add_integer_field(field, indexed=True, fast=True)
        self.schema = builder.build()

    def _document(self, record: dict[str, Any]) -> tantivy.Document:
        return tantivy.Document(**record)

    def for_writing(self) -> Self:
        self.open()
        self.index.config_reader("manual")
        self.writer = self.index.writer(SMALL_WRITER_BYTES, 1)
        return self

    def add(self, id: int, text: str) -> None:
        self.writer.add_document(tantivy.Document(id=id, text=text))

    def delete(self, id: int) -> None:
        self.writer.delete_documents_by_term("id", id)

    def commit(self) -> None:
        self.writer.commit()
        self.index.reload()
        self.searcher = self.index.searcher()


class Filtered(Adapter):
    """A query is a pair of its text and its filter."""

    settings = ("filter terms", "filter range")

    def query(self, query: tuple[str, Filter]) -> Query:
        text, (field, first, last, negated) = query
        if self.setting == "filter range":
            test = Query.range_query(self.schema, field, FieldType.Integer, first, last)
        elif first == last:
            test = Query.term_query(self.schema, field, first, "basic")
        else:
            test = Query.term_set_query(self.schema, field, list(range(first, last + 1)))
        test = (Occur.MustNot, test) if negated else (Occur.Must, Query.const_score_query(test, 0))
        return Query.boolean_query([(Occur.Must, super().query(text)), test])
