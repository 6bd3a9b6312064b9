"""Results that print as tables, in a terminal and in a notebook."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from termspace._base.plain_text import for_terminal, width


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    labels: int = 1  # the first columns hold words, and are set to the left

    def text(self) -> str:
        rows = [[for_terminal(cell) for cell in row] for row in (self.header, *self.rows)]
        widths = [max(map(width, column)) for column in zip(*rows, strict=True)]

        def padded(column: int, cell: str) -> str:
            gap = " " * (widths[column] - width(cell))
            return cell + gap if column < self.labels else gap + cell

        lines = ["  ".join(map(padded, range(len(row)), row)).rstrip() for row in rows]
        return "\n".join([for_terminal(self.title), *lines, *map(for_terminal, self.notes)])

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
    def _table(self) -> Table: ...

    def __repr__(self) -> str:
        return self._table().text()

    def _repr_html_(self) -> str:
        return self._table().html()
