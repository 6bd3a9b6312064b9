"""A retriever's own search options, which hold for every call."""

from collections.abc import Callable, Mapping
from typing import Any

from termspace._base.batches import iterate
from termspace.columns.filters import rereadable
from termspace.segments.ids import Id, Ids


def reusable(options: Mapping[str, Any]) -> dict[str, Any]:
    """With the filters copied deeply: the caller may change them, or a search use them up."""
    return {name: rereadable(value) if name in _BOTH else value for name, value in options.items()}


def narrowed(own: Mapping[str, Any], call: Mapping[str, Any]) -> dict[str, Any]:
    """The options of one call. A hit must pass the filters of both; None changes nothing."""
    options = dict(own)
    for name, value in call.items():
        if own.get(name) is None:
            options[name] = value
        elif value is not None:
            options[name] = _BOTH[name](own[name], value) if name in _BOTH else value
    return options


def _shared_ids(own: Any, call: Any) -> list[Id]:
    allowed = Ids.of(list(iterate("ids", own)))
    asked = Ids.of(list(iterate("ids", call)), allowed.kind if len(allowed) else None)
    return list(set(allowed.values.tolist()).intersection(asked.values.tolist()))


def _texts(name: str, *each: Any) -> list[str]:
    """Left whole: only the index knows whether "new york" is one term or two."""
    lists = ([texts] if isinstance(texts, str) else iterate(name, texts) for texts in each)
    return [text for texts in lists for text in texts]


_BOTH: dict[str, Callable[[Any, Any], Any]] = {
    "where": lambda own, call: {"$and": [own, call]},
    "ids": _shared_ids,
    "require": lambda own, call: _texts("require", own, call),
    "exclude": lambda own, call: _texts("exclude", own, call),
    "min_score": lambda own, call: max(call, own),  # in this order, a call's NaN is still refused
}
