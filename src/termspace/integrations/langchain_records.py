"""A LangChain document's own id and metadata as one string, which an index can hold and save."""

import json
from datetime import date, datetime
from typing import Any

import numpy as np

_MOMENTS: dict[str, type[date]] = {"$datetime": datetime, "$date": date}


def encode(id: str | None, metadata: dict[Any, Any]) -> str | None:
    """None unless it would come back equal."""
    try:
        record = json.dumps([id, metadata], default=_tagged, separators=(",", ":"))
        read = json.loads(record, object_hook=_untagged, parse_constant=_constant)
        return record if read == [id, _without_nan(metadata)] else None
    except (TypeError, ValueError, RecursionError):
        return None


def decode(record: str) -> tuple[str | None, dict[str, Any]]:
    id, metadata = json.loads(record, object_hook=_untagged)
    return id, metadata


def _constant(text: str) -> float | None:
    return None if text == "NaN" else float(text)


def _without_nan(metadata: dict[Any, Any]) -> dict[Any, Any]:
    """A NaN, as a table's gap is, would equal nothing."""
    return {k: None if isinstance(v, float) and v != v else v for k, v in metadata.items()}


def _tagged(value: Any) -> Any:
    if isinstance(value, np.integer | np.floating | np.bool_):
        return value.item()
    for tag, kind in _MOMENTS.items():
        if isinstance(value, kind):
            return {tag: value.isoformat()}
    raise TypeError(type(value).__name__)


def _untagged(mapping: dict[str, Any]) -> Any:
    tag = next(iter(mapping), "")
    is_tagged = len(mapping) == 1 and tag in _MOMENTS
    return _MOMENTS[tag].fromisoformat(mapping[tag]) if is_tagged else mapping
