"""What counts as a query. A plain search imports no more of this package."""

import re
from collections.abc import Mapping
from typing import TypeAlias

from termspace.analysis import Analyzer

_find_syntax = re.compile(r"[^\w\s]|_|AND|OR|NOT").search


class Structured:
    """Any query but a bag of words."""

    __slots__ = ()


Query: TypeAlias = (
    str | list[str] | tuple[str, ...] | Mapping[str, float] | Mapping[int, float] | Structured
)


def is_plain(typed: str, analyzer: Analyzer) -> bool:
    """Whether `parse` would find only words in the text, and read it as any str is read."""
    return analyzer.tokenizer != "code" and not _find_syntax(typed)
