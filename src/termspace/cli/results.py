"""Hits with the details that the user asked for, as cards or as rows."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from termspace._base._strings import Strings
from termspace.cli import cards, locations, output, where
from termspace.cli.texts import require_texts
from termspace.index import Index
from termspace.search.hits import Batch, Hit, IndexHits


def check_shown(index: Index, names: Iterable[str], *, snippet: bool) -> list[str]:
    """The details for `--show`, with a snippet too if that is the default and there is text."""
    kinds, shown = index.searcher().metadata_kinds, []
    for name in names:
        if name in ("snippet", "text"):
            require_texts(index, name)
        elif name != "location" or not locations.are_known(kinds):
            name = where.field_named(name, kinds)
        shown.append(name)
    if snippet and index.store and "text" not in shown:
        shown.append("snippet")
    return list(dict.fromkeys(shown))


class Results:
    def __init__(
        self,
        index: Index,
        shown: list[str],
        explain: bool,
        scoring: Mapping[str, Any],  # the options of `explain`
        moved_roots: Mapping[str, str],
    ) -> None:
        self.index, self.shown, self.explain = index, shown, explain
        self.scoring, self.moved_roots = scoring, moved_roots

    def write_cards(self, hits: IndexHits) -> None:
        if not hits:
            output.say("no hits")
            return
        found = list(hits)
        details = (self._card(hit, hits.query) for hit in found)
        output.write_text("\n".join(cards.cards(found, details, hits.offset)))
        if files := [file for hit in found if (file := locations.outdated(hit, self.moved_roots))]:
            more = f" (and {len(files) - 1:,} more)" * (len(files) > 1)
            output.say(f"note: {files[0]}{more}: changed or gone since it was indexed")

    def _card(self, hit: Hit, query: Any) -> tuple[str, dict[str, Any]]:
        width = cards.snippet_width()
        snippet = hit.snippet(width) if self.index.store else None
        card = {
            _heading(name): snippet if name == "snippet" else self._detail(name, hit)
            for name in self.shown
        }
        heading = locations.of(hit, snippet, self.moved_roots)
        if self.explain and (parts := self._parts(query, hit)):
            card["explanation"] = {
                name.replace("_", " "): [part[name] for part in parts] for name in parts[0]
            }
        return heading or str(hit.id), card

    def _parts(self, query: Any, hit: Hit) -> list[dict[str, Any]]:
        """What each term that the document holds adds to its score."""
        explanation = self.index.explain(query, hit.id, **self.scoring)
        names = ("term", "tf", "df", "query_weight", "document_weight", "contribution")
        rows: list[tuple[Any, ...]] = [
            (t.term, _whole(t.document.tf), t.df, t.query.weight, t.document.weight, t.contribution)
            for t in explanation.terms
            if t.document.tf
        ]
        if explanation.offset:
            rows.append(("(offset)", None, None, None, None, explanation.offset))
        return [dict(zip(names, row, strict=True)) for row in rows]

    def _detail(self, name: str, hit: Hit) -> Any:
        if name == "snippet":
            return " ".join(hit.snippet().text.split())
        if name == "location" and locations.are_known(self.index.searcher().metadata_kinds):
            return locations.of(hit, hit.snippet() if self.index.store else None, self.moved_roots)
        return hit.text if name == "text" else hit.metadata.get(name)

    def write_rows(
        self, batches: Iterator[tuple[list[str], Batch]], format: str, numbered: bool
    ) -> None:
        own = ["id", "rank", "score"] if format == "trec" else ["rank", "id", "score"]
        names = ["query"] * numbered + own + list(map(_heading, self.shown))
        names += ["explanation"] * self.explain
        output.write_tables(names, (self._rows(*each) for each in batches), format)

    def _rows(self, queries: list[str], batch: Batch) -> output.Table:
        every: list[Any] = list(batch)
        counts = np.array([len(hits) for hits in every])
        numbers = np.concatenate([hits.numbers for hits in every])
        table = {
            "query": Strings.encode(queries).take(np.arange(len(counts)).repeat(counts)),
            "rank": np.arange(1, len(numbers) + 1) - (counts.cumsum() - counts).repeat(counts),
            "id": self.index.searcher().numbering.encoded_ids(numbers),
            "score": np.concatenate([hits.scores for hits in every]),
        }
        table["rank"] += every[0].offset
        for name in self.shown:
            table[_heading(name)] = [self._detail(name, hit) for hits in every for hit in hits]
        if self.explain:
            table["explanation"] = [self._parts(hits.query, hit) for hits in every for hit in hits]
        return table


def write_counts(
    batches: Iterator[tuple[list[str], Batch]], format: str, by_value: bool, numbered: bool
) -> None:
    """A row for each query, or for each value of each of its facets."""
    names = ["query", *["field", "value"] * by_value, "count"]

    def table(queries: list[str], batch: Batch) -> output.Table:
        rows: list[tuple[Any, ...]] = []
        for query, hits in zip(queries, batch, strict=True):
            if by_value:
                rows += [
                    (query, f, *each) for f, own in hits.facets.items() for each in own.items()
                ]
            else:
                rows.append((query, hits.total))
        return {name: [row[at] for row in rows] for at, name in enumerate(names)}

    output.write_tables(names[not numbered :], (table(*each) for each in batches), format)


def _whole(count: float) -> float:
    return int(count) if count.is_integer() else count


def _heading(name: str) -> str:
    """A metadata field must not hide one of our columns."""
    return f"metadata.{name}" if name in ("query", "rank", "id", "score", "explanation") else name
