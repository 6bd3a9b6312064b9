"""Tables as text, and results that print as tables in a terminal and in a notebook."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from termspace._base.plain_text import for_terminal, width

TINY = 5e-5  # which four decimals would show as 0


def cell(value: Any) -> str:
    if isinstance(value, str):
        return for_terminal(value)
    if isinstance(value, float):
        return f"{value:.2e}" if 0 < abs(value) < TINY else f"{value:.4f}"
    if isinstance(value, Mapping):
        return ", ".join(f"{cell(name)}: {cell(each)}" for name, each in value.items())
    if isinstance(value, list | tuple):
        nested = any(isinstance(each, Mapping) for each in value)
        return ("; " if nested else ", ").join(map(cell, value))
    return "" if value is None else for_terminal(str(value))


def _laid_out(
    values: Sequence[Any], heading: str, to_right: bool
) -> tuple[str, Sequence[Any], str]:
    """A column's % code, the cells that go with it, and its padded heading."""
    kinds, least = set(map(type, values)), width(heading)
    if kinds == {int}:
        widest = max(least, len(str(min(values))), len(str(max(values))))
        return f"%{widest}d", values, " " * (widest - least) + heading
    if kinds == {float} and math.isfinite(sum(values)) and min(map(abs, values)) >= TINY:
        widest = max(least, len(cell(min(values))), len(cell(max(values))))
        return f"%{widest}.4f", values, " " * (widest - least) + heading
    if (
        kinds == {str}
        and not to_right
        and (joined := "".join(values)).isascii()
        and joined.isprintable()
    ):
        widest = max(least, max(map(len, values)))
        return f"%-{widest}s", values, heading + " " * (widest - least)
    cells = [heading, *map(cell, values)]
    widths = list(map(width, cells))
    widest = max(widths)
    pad = str.rjust if to_right or kinds <= {int, float, type(None)} else str.ljust
    heading, *cells = (pad(c, len(c) + widest - w) for c, w in zip(cells, widths, strict=True))
    return "%s", cells, heading


def lines(
    header: Sequence[str], columns: Iterable[Sequence[Any]], labels: float = math.inf
) -> list[str]:
    """The header and each row. Numbers go to the right, as does all after the `labels` columns."""
    named = enumerate(zip(header, columns, strict=True))
    laid_out = (_laid_out(values, for_terminal(name), at >= labels) for at, (name, values) in named)
    codes, cells, headings = zip(*laid_out, strict=True)
    rows = map("  ".join(codes).__mod__, zip(*cells, strict=True))
    return list(map(str.rstrip, ["  ".join(headings), *rows]))


class TextTable(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    labels: int = 1  # the first columns hold words, and are set to the left

    def text(self) -> str:
        columns = [[row[at] for row in self.rows] for at in range(len(self.header))]
        body = lines(self.header, columns, self.labels)
        return "\n".join([for_terminal(self.title), *body, *map(for_terminal, self.notes)])

    def html(self) -> str:
        from html import escape

        def safe(text: str) -> str:
            # Notebooks would read what stands between dollar signs as mathematics.
            return escape(for_terminal(text)).replace("$", "<span>$</span>")

        def line(tag: str, row: Sequence[str]) -> str:
            sides = ["left"] * self.labels + ["right"] * len(row)
            cells = (
                f'<{tag} style="text-align:{side}">{safe(cell)}</{tag}>'
                for side, cell in zip(sides, row, strict=False)
            )
            return f"<tr>{''.join(cells)}</tr>"

        return (
            f"<table><caption>{safe(self.title)}</caption><thead>{line('th', self.header)}</thead>"
            f"<tbody>{''.join(line('td', row) for row in self.rows)}</tbody></table>"
        ) + "".join(f"<p>{safe(note)}</p>" for note in self.notes)


class Tabular(ABC):
    @abstractmethod
    def _table(self) -> TextTable: ...

    def __repr__(self) -> str:
        return self._table().text()

    def _repr_html_(self) -> str:
        return self._table().html()
