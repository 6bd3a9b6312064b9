"""tantivy: counts but no positions, nothing stored, one segment, and no counting of matches."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import tantivy

from benchmarks.engines import Engine

WRITER_BYTES = 4_000_000_000  # a ceiling, not an allocation: a thread writes only one segment


class Adapter(Engine):
    label = distribution = "tantivy"
    settings = ("terms", "parser")
    setting = "terms"

    def __init__(
        self,
        folder: Path,
        threads: int = 1,
        tokenizer: str = "default",
        ngrams: tuple[int, ...] = (),
        index_option: str = "freq",
    ) -> None:
        super().__init__(folder, threads)
        self.ngrams = ngrams
        tokenizer = "ngrams" if ngrams else tokenizer
        builder = tantivy.SchemaBuilder()
        builder.add_text_field("text", tokenizer_name=tokenizer, index_option=index_option)
        self.schema = builder.build()

    def _document(self, text: str) -> tantivy.Document:
        return tantivy.Document(text=text)

    def build(self, texts: Iterable[str]) -> None:
        index = tantivy.Index(self.schema, str(self.folder))
        if self.ngrams:
            pieces = tantivy.Tokenizer.ngram(*self.ngrams)
            index.register_tokenizer("ngrams", tantivy.TextAnalyzerBuilder(pieces).build())
        writer = index.writer(WRITER_BYTES, self.threads)
        for text in texts:
            writer.add_document(self._document(text))
        writer.commit()
        writer.wait_merging_threads()
        self.open()

    def open(self) -> Self:
        self.index = tantivy.Index.open(str(self.folder))
        self.searcher = self.index.searcher()
        return self

    def query(self, text: str) -> tantivy.Query:
        if self.setting == "parser":
            return self.index.parse_query(text, ["text"])
        term, should = tantivy.Query.term_query, tantivy.Occur.Should
        return tantivy.Query.boolean_query(
            [(should, term(self.schema, "text", word, "freq")) for word in text.split()]
        )

    def search(self, query: str, k: int) -> Any:
        hits = self.searcher.search(self.query(query), k, count=False).hits
        return [address.doc for _, address in hits], hits

    def search_batch(self, queries: Sequence[str], k: int) -> Any:
        return [self.search(query, k) for query in queries]

    def ids(self, batch: Any) -> list[list[int]]:
        if self.searcher.num_segments != 1:
            raise ValueError("tantivy's document numbers are input positions only in one segment")
        return super().ids(batch)
