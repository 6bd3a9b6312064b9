"""Laying text out for people."""

import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import click

from termspace._base.table import cell, lines

_USUAL_COLUMNS = 100


def styled(text: str, **style: Any) -> str:
    plain = not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.getenv("TERM") == "dumb"
    return text if plain or not (text and any(style.values())) else click.style(text, **style)


def columns() -> int:
    """As `shutil.get_terminal_size`, whose module takes longer to import than a search to run."""
    if (given := os.environ.get("COLUMNS", "")).isdecimal() and int(given):
        return int(given)
    with suppress(OSError, ValueError):
        return os.get_terminal_size(sys.stdout.fileno()).columns or _USUAL_COLUMNS
    return _USUAL_COLUMNS


def fact(value: Any, thousands: str = ",") -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return format(value, thousands) if isinstance(value, int) else cell(value) or "none"


def aligned(table: Mapping[str, Sequence[Any]], *, header: bool = True) -> list[str]:
    heading, *rows = lines([name * header for name in table], table.values())
    return [styled(heading, bold=True), *rows] if header else rows
