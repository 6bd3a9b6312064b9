"""Decoding JSON, to a depth that the rest of the program can walk."""

import json
from itertools import chain
from typing import Any

from termspace.readers.limits import NESTING

_DECODER = json.JSONDecoder(strict=False)  # a raw tab inside a string is unambiguous
_TOO_DEEP = f"JSON nested deeper than the limit of {NESTING} levels"


def decode_json(text: str) -> Any:
    """Any fault is a ValueError, at the same depth in every version of Python."""
    try:
        value = _DECODER.decode(text)
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    except json.JSONDecodeError:
        raise
    except ValueError as error:
        raise ValueError("JSON that holds too long a number") from error
    level = [value]
    for _ in range(NESTING + 1):
        kinds = set(map(type, level))
        if kinds.isdisjoint((dict, list)):
            return value
        lists, dicts = (_only(kind, level, kinds) for kind in (list, dict))
        level = [*chain.from_iterable(lists), *chain.from_iterable(map(dict.values, dicts))]
    raise ValueError(_TOO_DEEP)


def _only(kind: type, values: list[Any], kinds: set[type]) -> list[Any]:
    if kind not in kinds:
        return []
    return values if len(kinds) == 1 else [value for value in values if type(value) is kind]


def describe(error: ValueError) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"invalid JSON at column {error.colno} ({error.msg.removesuffix(' at')})"
    return str(error)
