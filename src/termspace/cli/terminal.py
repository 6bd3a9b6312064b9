"""Laying text out for people."""

import os
import shutil
import sys
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

import click

from termspace.cli.escapes import for_terminal


def styled(text: str, **style: Any) -> str:
    plain = not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.getenv("TERM") == "dumb"
    return text if plain or not text else click.style(text, **style)


def columns() -> int:
    return shutil.get_terminal_size((100, 24)).columns


def width(text: str) -> int:
    """The cells that text takes: two for a Chinese character, none for a combining mark."""
    if text.isascii():
        return len(text)
    spacing = (c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in spacing)


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return for_terminal(value)
    if isinstance(value, float):
        return f"{value:.2e}" if 0 < abs(value) < 5e-5 else f"{value:.4f}"
    if isinstance(value, list | tuple):
        return ", ".join(map(_cell, value))
    return "" if value is None else for_terminal(str(value))


def fact(value: Any, thousands: str = ",") -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{name}: {each}" for name, each in value.items())
    if isinstance(value, bool):
        return "yes" if value else "no"
    return format(value, thousands) if isinstance(value, int) else _cell(value) or "none"


def aligned(table: Mapping[str, Sequence[Any]], *, header: bool = True) -> list[str]:
    """A table's lines, with numbers to the right and text to the left."""
    laid_out = []
    for name, values in table.items():
        cells = [for_terminal(name)] * header + list(map(_cell, values))
        widths = list(map(width, cells))
        widest = max(widths, default=0)
        pad = str.rjust if set(map(type, values)) <= {int, float, type(None)} else str.ljust
        laid_out.append([pad(c, len(c) + widest - w) for c, w in zip(cells, widths, strict=True)])
    lines = ["  ".join(row).rstrip() for row in zip(*laid_out, strict=True)]
    return [styled(lines[0], bold=True), *lines[1:]] if header else lines
