"""Results pages from termspace, tantivy and SQLite FTS5. A query matches any of its words.

Each method gives what the engines must agree on. Their rankings differ with their forms of BM25.
"""

import sqlite3
from collections import Counter
from pathlib import Path

import numpy as np

import termspace as ts

K = 10
FACETS = ("section", "year")


class Termspace:
    def __init__(self, folder: Path, texts: list[str], rows: list[dict]) -> None:
        ts.Index(texts, metadata=rows, store=True, positions=False).save(folder / "index")
        self.index = ts.Index.open(folder / "index", threads=1)

    def total(self, query: str) -> tuple:
        page = self.index.search(query, K)
        return len(page.ids), page.total

    def facets(self, query: str) -> tuple:
        page = self.index.search(query, K, facets=FACETS)
        return len(page.ids), page.facets

    def sorted(self, query: str) -> list:
        return self.index.search(query, K, sort="-size").column("size").tolist()

    def grouped(self, query: str) -> int:
        return len(self.index.search(query, K, group_by="source").ids)

    def column(self, name: str) -> int:
        return len(self.index.texts() if name == "text" else self.index.column(name))


class Tantivy:
    """One segment, with fast fields. It cannot group, so ever more hits are cut down in Python."""

    def __init__(self, folder: Path, texts: list[str], rows: list[dict]) -> None:
        import tantivy

        builder = tantivy.SchemaBuilder()
        builder.add_text_field("text", index_option="freq")
        builder.add_text_field("section", fast=True, tokenizer_name="raw")
        for name in ("year", "size"):
            builder.add_integer_field(name, fast=True)
        self.index = tantivy.Index(builder.build(), str(folder))
        writer = self.index.writer(4_000_000_000, 1)
        for text, row in zip(texts, rows, strict=True):
            fields = {name: row[name] for name in (*FACETS, "size")}
            writer.add_document(tantivy.Document(text=text, **fields))
        writer.commit()
        writer.wait_merging_threads()
        self.index.reload()
        self.searcher = self.index.searcher()
        self.sources = np.array([row["source"] for row in rows])

    def total(self, query: str) -> tuple:
        found = self.searcher.search(self.index.parse_query(query, ["text"]), K)
        return len(found.hits), found.count

    def facets(self, query: str) -> tuple:
        parsed = self.index.parse_query(query, ["text"])
        asked = {name: {"terms": {"field": name, "size": 100}} for name in FACETS}
        counted = self.searcher.aggregate(parsed, asked)
        facets = {n: {b["key"]: b["doc_count"] for b in counted[n]["buckets"]} for n in FACETS}
        return len(self.searcher.search(parsed, K, count=False).hits), facets

    def sorted(self, query: str) -> list:
        parsed = self.index.parse_query(query, ["text"])
        found = self.searcher.search(parsed, K, count=False, order_by_field="size")
        return [size for size, _ in found.hits]

    def grouped(self, query: str) -> int:
        parsed, depth = self.index.parse_query(query, ["text"]), 2 * K
        while True:
            hits = self.searcher.search(parsed, depth, count=False).hits
            groups = set(self.sources[[address.doc for _, address in hits]].tolist())
            if len(groups) >= K or len(hits) < depth:
                return min(len(groups), K)
            depth *= 4


class Sqlite:
    """Metadata has a narrow table of its own, so that reading it never passes over the texts."""

    _MATCHES = "FROM words JOIN facts ON facts.rowid = words.rowid WHERE words MATCH ?"

    def __init__(self, folder: Path, texts: list[str], rows: list[dict]) -> None:
        self.database = database = sqlite3.connect(folder / "index.db")
        database.executescript(
            "PRAGMA mmap_size = 2000000000; PRAGMA temp_store = MEMORY;"
            "CREATE TABLE facts(section, year, size, source); CREATE TABLE texts(text);"
            "CREATE VIRTUAL TABLE words USING fts5(text, content=texts);"
        )
        with database:
            database.executemany("INSERT INTO facts VALUES(:section, :year, :size, :source)", rows)
            database.executemany("INSERT INTO texts VALUES(?)", zip(texts))
            database.execute("INSERT INTO words(words) VALUES('rebuild')")
            database.execute("INSERT INTO words(words) VALUES('optimize')")

    def _rows(self, statement: str, query: str) -> list:
        words = " OR ".join(f'"{word}"' for word in query.split())
        return self.database.execute(statement, [words]).fetchall()

    def _best(self, query: str) -> int:
        best = f"SELECT rowid FROM words WHERE words MATCH ? ORDER BY bm25(words) LIMIT {K}"
        return len(self._rows(best, query))

    def total(self, query: str) -> tuple:
        [(total,)] = self._rows("SELECT count(*) FROM words WHERE words MATCH ?", query)
        return self._best(query), total

    def facets(self, query: str) -> tuple:
        sections, years = Counter(), Counter()
        both = f"SELECT section, year, count(*) {self._MATCHES} GROUP BY 1, 2"
        for section, year, count in self._rows(both, query):
            sections[section] += count
            years[year] += count
        return self._best(query), {"section": sections, "year": years}

    def sorted(self, query: str) -> list:
        largest = f"SELECT size {self._MATCHES} ORDER BY size DESC LIMIT {K}"
        return [size for (size,) in self._rows(largest, query)]

    def grouped(self, query: str) -> int:
        best = f"SELECT min(rank), words.rowid {self._MATCHES} GROUP BY source ORDER BY 1 LIMIT {K}"
        return len(self._rows(best, query))

    def column(self, name: str) -> int:
        table = "texts" if name == "text" else "facts"
        return len(self.database.execute(f"SELECT {name} FROM {table}").fetchall())
