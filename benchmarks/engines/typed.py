"""termspace and tantivy with positions, reading what a person types."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import tantivy

import termspace as ts
from benchmarks.engines import tantivy as plain_tantivy
from benchmarks.engines import termspace
from termspace.query._parser import allowed_edits

_OCCURS = {"": tantivy.Occur.Should, "+": tantivy.Occur.Must, "-": tantivy.Occur.MustNot}
_find_clauses = re.compile(r'([+-]?)(?:"([^"]*)"|(\w+)(\*|~\d)?)').findall


class Termspace(termspace.Adapter):
    def build(self, texts: Iterable[str]) -> None:
        self.index = termspace.new_index(texts, positions=True)

    def search(self, query: str, k: int) -> Any:
        hits = self.index.search(ts.parse(query), k)
        return hits.ids, hits.scores

    def count(self, query: str) -> int:
        return self.index.count(ts.parse(query))

    def keystroke(self, typed: str, k: int) -> Any:
        hits = self.index.search(ts.parse(typed, prefix=True, typos=True), k)
        return hits.ids, hits.scores


class Tantivy(plain_tantivy.Adapter):
    """Its parser has no prefixes or typos, which need the setting "terms". They all score alike."""

    def __init__(self, folder: Path, threads: int = 1) -> None:
        super().__init__(folder, threads, index_option="position")

    def query(self, text: str) -> tantivy.Query:
        if self.setting == "parser":
            return self.index.parse_query(text, ["text"])
        clauses = [(_OCCURS[sign], self._leaf(*rest)) for sign, *rest in _find_clauses(text)]
        return clauses[0][1] if len(clauses) == 1 else tantivy.Query.boolean_query(clauses)

    def _leaf(self, phrase: str, word: str, mark: str) -> tantivy.Query:
        if " " in phrase:
            return tantivy.Query.phrase_query(self.schema, "text", phrase.split())
        if not mark:
            return tantivy.Query.term_query(self.schema, "text", word or phrase, "freq")
        edits = int(mark[1:] or 0)
        return tantivy.Query.fuzzy_term_query(self.schema, "text", word, edits, prefix=not edits)

    def count(self, query: str) -> int:
        return self.searcher.search(self.query(query), 1, count=True).count

    def keystroke(self, typed: str, k: int) -> Any:
        """The clauses that `parse` makes of it."""
        words = typed.split()
        clauses = [f"{word}~{edits}" if (edits := allowed_edits(word)) else word for word in words]
        return self.search(" ".join(clauses + [f"{words[-1]}*"] * (typed[-1] != " ")), k)
