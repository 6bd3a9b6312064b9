"""Laying text out for people."""

import math
import os
import shutil
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import click

from termspace._base.plain_text import for_terminal, width

_TINY = 5e-5  # which four decimals would show as 0


def styled(text: str, **style: Any) -> str:
    plain = not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.getenv("TERM") == "dumb"
    return text if plain or not text else click.style(text, **style)


def columns() -> int:
    return shutil.get_terminal_size((100, 24)).columns


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return for_terminal(value)
    if isinstance(value, float):
        return f"{value:.2e}" if 0 < abs(value) < _TINY else f"{value:.4f}"
    if isinstance(value, Mapping):
        return ", ".join(f"{_cell(name)}: {_cell(each)}" for name, each in value.items())
    if isinstance(value, list | tuple):
        nested = any(isinstance(each, Mapping) for each in value)
        return ("; " if nested else ", ").join(map(_cell, value))
    return "" if value is None else for_terminal(str(value))


def fact(value: Any, thousands: str = ",") -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return format(value, thousands) if isinstance(value, int) else _cell(value) or "none"


def _laid_out(values: Sequence[Any], heading: str) -> tuple[str, Sequence[Any], str]:
    """A column's % code, the cells that go with it, and its padded heading."""
    kinds, least = set(map(type, values)), width(heading)
    if kinds == {int}:
        widest = max(least, len(str(min(values))), len(str(max(values))))
        return f"%{widest}d", values, " " * (widest - least) + heading
    if kinds == {float} and math.isfinite(sum(values)) and min(map(abs, values)) >= _TINY:
        widest = max(least, len(_cell(min(values))), len(_cell(max(values))))
        return f"%{widest}.4f", values, " " * (widest - least) + heading
    if kinds == {str} and (joined := "".join(values)).isascii() and joined.isprintable():
        widest = max(least, max(map(len, values)))
        return f"%-{widest}s", values, heading + " " * (widest - least)
    cells = [heading, *map(_cell, values)]
    widths = list(map(width, cells))
    widest, pad = max(widths), str.rjust if kinds <= {int, float, type(None)} else str.ljust
    heading, *cells = (pad(c, len(c) + widest - w) for c, w in zip(cells, widths, strict=True))
    return "%s", cells, heading


def aligned(table: Mapping[str, Sequence[Any]], *, header: bool = True) -> list[str]:
    """A table's lines, with numbers to the right and text to the left."""
    laid_out = (_laid_out(values, for_terminal(name) * header) for name, values in table.items())
    codes, cells, headings = zip(*laid_out, strict=True)
    lines = list(map(str.rstrip, map("  ".join(codes).__mod__, zip(*cells, strict=True))))
    return [styled("  ".join(headings).rstrip(), bold=True), *lines] if header else lines
