"""Which columns hold the id, the text and the metadata."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from termspace._base.lazy import LazyModule
from termspace.errors import ReadError
from termspace.readers import limits
from termspace.readers.source import Place
from termspace.readers.table import Table

if TYPE_CHECKING:
    from termspace.readers import prose
else:
    prose = LazyModule("termspace.readers.prose")

DOCUMENT_IDS = ("id", "docid", "docno", "documentid", "corpusid", "passageid", "pid")
BODY_TEXTS = ("text", "contents", "content", "body", "passage")
DOCUMENT_TEXTS = (
    *("title", "headline", "subject", "name", "abstract", "summary", "description"),
    *BODY_TEXTS,
    "document",
)
_GLANCE_CELLS = 8


class Columns(NamedTuple):
    """What a source's columns were taken as."""

    id: tuple[str, ...] = ()  # the files of a folder may each name theirs differently
    text: tuple[str, ...] = ()
    metadata: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()


@lru_cache(maxsize=2 * limits.COLUMNS)
def column_key(name: str) -> str:
    """`Doc ID`, `doc_id` and `docid` name one column."""
    return re.sub(r"[\s_\-\ufeff]+", "", name).casefold()


def as_names(names: str | Iterable[str] | None) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names or ())


def matching(wanted: Iterable[str], names: Iterable[str]) -> list[str]:
    """The names that answer to the wanted ones, in the wanted order; an exact match wins."""
    by_key: dict[str, list[str]] = {}
    for name in names:
        by_key.setdefault(column_key(name), []).append(name)
    found = []
    for want in wanted:
        alike = by_key.get(column_key(want), [])
        found += [want] if want in alike else alike
    return list(dict.fromkeys(found))


@dataclass(repr=False)
class Choice:
    """The user's choice of columns, applied to the tables of one source as they arrive."""

    id: str | None = None
    text: Sequence[str] = ()
    metadata: bool | Sequence[str] = False
    usual_ids: Sequence[str] = DOCUMENT_IDS
    usual_texts: Sequence[str] = DOCUMENT_TEXTS
    expected: Sequence[str] = ()  # metadata that is taken, under these names, where it exists
    finds_words: bool = False  # whether columns with other names than the usual may be text
    expected_text: Sequence[str] | None = None  # which of those are, if that is settled
    labels: Sequence[str] = ()  # named as metadata, so text only if they hold sentences
    notes: list[str] = field(default_factory=list)
    seen: dict[str, set[str]] = field(default_factory=dict)  # each column, and its uses so far
    _wordy: dict[str, bool] = field(default_factory=dict, init=False)

    def named(self) -> dict[str, Sequence[str]]:
        return {
            "--id": [self.id] if self.id else [],
            "--text": self.text,
            "--metadata": () if isinstance(self.metadata, bool) else self.metadata,
        }

    def headings(self) -> frozenset[str]:
        groups = (self.usual_ids, self.usual_texts, *self.named().values())
        return frozenset(column_key(name) for group in groups for name in group)

    def pick(self, table: Table) -> tuple[str | None, dict[str, list[str]], dict[str, str]]:
        """The id column, the columns of each text field, and the column of each metadata field."""
        self.seen.update({name: set() for name in table.columns if name not in self.seen})
        try:
            limits.check_columns(len(self.seen))
        except limits.PastLimit as error:
            raise Place(table.file).error(str(error)) from None
        # In JSON a key may first appear late, so the names are checked again at the end.
        if table.objects is None:
            self.check_names(table.file)
        names = list(table.columns if table.objects is None else self.seen)
        ids = matching([self.id] if self.id else self.usual_ids, names)
        if self.id and not ids:
            raise self._no_column(table.file, self.id, "--id")
        id_column = ids[0] if ids else None
        texts = self._pick_texts(table, names, id_column)
        used = {id_column, *chain.from_iterable(texts.values())}
        facts = table.wordless if table.facts else ()  # these are metadata already, and typed
        metadata = self._pick_metadata([name for name in names if name not in facts], used)
        if self.finds_words and not self.text:
            others = [name for name in names if name not in used]
            texts |= {name: [name] for name in self._with_words(table, others, texts)}
        uses = {"id": ids[:1], "text": chain(*texts.values()), "metadata": metadata.values()}
        for use, columns in uses.items():
            for name in columns:
                self.seen[name].add(use)
        if not texts:
            raise self._no_text(table.file)
        return id_column, texts, metadata

    def columns(self) -> Columns:
        id, text, metadata = (
            tuple(name for name, uses in self.seen.items() if use in uses)
            for use in ("id", "text", "metadata")
        )
        return Columns(id, text, metadata, tuple(n for n, uses in self.seen.items() if not uses))

    def _with_words(self, table: Table, names: list[str], usual: dict[str, list[str]]) -> list[str]:
        """The other columns that are text. Once a table shows words in one, it stays text.

        Beside a column that is named as the body, labels are not text, but sentences still are.
        """
        if self.expected_text is not None:
            return matching(self.expected_text, names)
        has_body = not usual.keys().isdisjoint(BODY_TEXTS)
        for name in names:
            if self._wordy.get(name) or name in table.wordless or name not in table.columns:
                continue
            if has_body and "." in name:  # inside an object, such as BEIR's "metadata"
                continue
            is_label = has_body or matching(self.labels, [name])
            is_text = prose.holds_sentences if is_label else prose.holds_words
            values, was_refused = table.columns[name], name in self._wordy
            if was_refused and not is_text(prose.sample(values, _GLANCE_CELLS)):
                continue  # every table is asked again, so a "no" must be cheap
            if cells := prose.sample(values):
                self._wordy[name] = is_text(cells)
                if was_refused and self._wordy[name]:
                    self.notes.append(
                        f"{table.place(0)}: {name!r} is text only from here on; "
                        "--text takes all of it"
                    )
        return [name for name in names if self._wordy.get(name)]

    def _pick_metadata(self, names: list[str], used: set[str | None]) -> dict[str, str]:
        expected = {w: n for w in self.expected for n in matching([w], names)[:1]}
        if isinstance(self.metadata, bool):
            others = {n: n for n in names if self.metadata and n not in used}
        else:
            others = {w: n for w in self.metadata for n in matching([w], names)[:1]}
        return expected | {w: n for w, n in others.items() if n not in expected.values()}

    def check_names(self, file: str) -> None:
        for flag, wanted in self.named().items():
            for name in wanted:
                if not matching([name], self.seen):
                    raise self._no_column(file, name, flag)

    def _pick_texts(
        self, table: Table, names: list[str], id_column: str | None
    ) -> dict[str, list[str]]:
        if self.text:
            if not matching(self.text, names):
                raise self._no_column(table.file, self.text[0], "--text")
            return {want: matching([want], names) for want in self.text}
        others = [name for name in names if name != id_column]
        texts: dict[str, list[str]] = {}
        for name in others:
            texts.setdefault(column_key(name), []).append(name)
        if usual := {key: texts[key] for key in self.usual_texts if key in texts}:
            return usual
        if id_column and len(others) == 1 and self._may_stand_alone(table, others[0]):
            return {others[0]: others}
        if id_column and self.finds_words:  # the id's name shows that this is a header
            return {}
        raise self._no_text(table.file)

    def _may_stand_alone(self, table: Table, name: str) -> bool:
        """A file of ids and ratings must not replace an index's texts with numbers."""
        if self.expected_text is None or matching(self.expected_text, [name]):
            return True
        is_known = matching(self.expected, [name])
        return not is_known and prose.holds_words(prose.sample(table.columns.get(name, ())))

    def _no_text(self, file: str) -> ReadError:
        return Place(file).error(
            f"no usual text column among {self._listing()}; name one with --text, "
            "or add a header row if there is none"
        )

    def _no_column(self, file: str, name: str, flag: str) -> ReadError:
        return Place(file).error(f"no column {name!r} for {flag}; there are {self._listing()}")

    def _listing(self) -> str:
        shown = [repr(name[:40]) for name in self.seen]
        return ", ".join(shown[:20] + ["..."] * (len(shown) > 20)) or "no columns"
