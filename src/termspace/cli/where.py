"""`--where year>=2020`: conditions as typed, turned into the mapping that `search` takes."""

import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from termspace._base.lazy import LazyModule
from termspace.cli import locations
from termspace.columns.values import iso_moment
from termspace.search.searcher import Searcher

if TYPE_CHECKING:
    from termspace.readers import columns, values
else:
    columns = LazyModule("termspace.readers.columns")
    values = LazyModule("termspace.readers.values")

_SAMPLED_DOCUMENTS = 200
_BOUNDS = {">": "gt", ">=": "gte", "<": "lt", "<=": "lte"}
_OPERATORS = {"=": "in", "==": "in", "!=": "not_in", "^=": "prefix", **_BOUNDS}


class Condition(NamedTuple):
    field: str
    operator: str
    value: str


def parse(text: str) -> Condition:
    found = re.fullmatch(r"(.+?)(==|!=|\^=|>=|<=|=|>|<)(.*)", text, re.DOTALL)
    if found is None:
        raise ValueError(f"{text!r} is not a condition such as lang=en or, in quotes, 'year>=2020'")
    return Condition(found[1].strip(), _OPERATORS[found[2]], found[3].strip())


def field_named(name: str, kinds: Mapping[str, str]) -> str:
    """The index's spelling of a metadata field, which is matched as a column's name is."""
    for field in columns.matching([name], kinds):
        return field
    known = ", ".join(map(repr, kinds)) or "none, as it was built without --metadata"
    raise ValueError(f"no metadata field {name!r}; the index has {known}")


def mapping(conditions: Iterable[Condition], searcher: Searcher) -> dict[str, Any] | None:
    """Several `=`, or `^=`, on one field mean any of them. An empty value stands for no value."""
    where: dict[str, Any] = {}
    starts: dict[str, list[Any]] = {}
    kinds = searcher.metadata_kinds
    for name, operator, text in conditions:
        field = field_named(name, kinds)
        is_suffix = field == "suffix" and locations.are_known(kinds)  # which may be empty
        if is_suffix and text:
            text = "." + text.lower().removeprefix(".")
        if operator == "prefix":
            if kinds[field] in ("number", "boolean", "date"):
                raise ValueError(f"^= is for strings, and {field!r} is a {kinds[field]}")
            starts.setdefault(field, []).append({field: {"prefix": text}})
            continue
        tests = where.setdefault(field, {})
        if operator not in ("in", "not_in"):
            if operator in tests:
                raise ValueError(f"--where gives the same bound on {field!r} twice")
            if kinds[field] == "string" and not (
                iso_moment(text) and _holds_dates(searcher, field)
            ):
                _refuse_typed_bound(text, field)
            tests[operator] = _value(text, field, kinds[field])
        elif text or is_suffix:
            tests.setdefault(operator, []).append(_value(text, field, kinds[field]))
        else:
            tests["exists"] = operator == "not_in"
    if starts:
        where["$and"] = [{"$or": any_of} for any_of in starts.values()]
    return where or None


def _holds_dates(searcher: Searcher, field: str) -> bool:
    """Strings in ISO form are compared as dates; those like 01/02/2024, as text."""
    ids = searcher.ids[:: len(searcher) // _SAMPLED_DOCUMENTS + 1].tolist()
    texts = (searcher.metadata(id).get(field, "") for id in ids)
    return all(iso_moment(text) for text in texts if text[:1].isdigit())


def _refuse_typed_bound(text: str, field: str) -> None:
    """As text, 100 is less than 95, and "tbd" is later than any date."""
    for kind in ("number", "date"):
        try:
            _value(text, field, kind)
        except ValueError:
            continue
        raise ValueError(
            f"{field!r} is a string field, so {text} would be compared as text; "
            f"read the source with --kind {field}={kind}, which names any value that does not fit"
        )


def _value(text: str, field: str, kind: str) -> Any:
    try:
        if kind == "number":
            return values.parse_number(text, declared=True)
        if kind == "boolean":
            return values.parse_boolean(text, declared=True)
        return values.parse_date(text) if kind == "date" else text
    except ValueError:
        example = {"number": "1234.5", "boolean": "true", "date": "2024-02-01"}[kind]
        raise ValueError(f"{field!r} takes a {kind}, such as {example}, not {text!r}") from None
