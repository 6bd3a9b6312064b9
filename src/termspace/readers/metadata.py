"""One kind for each metadata field, decided by all of its values."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from termspace.readers import values as parsers
from termspace.readers.columns import matching
from termspace.readers.table import Table, as_text, as_texts
from termspace.readers.values import LOOKS_TYPED, is_missing

KINDS = ("number", "boolean", "date", "list", "string")  # in order of preference
_CODE_NAME = re.compile(
    r"(?:^|[^a-z])(?:zip|zipcode|postal|postcode|postalcode|plz|phone|telephone|tel|fax"
    r"|isbn|issn|ean|upc|sku|id|code)(?:$|[^a-z])"
)
_DATE_NAME = re.compile(
    r"(?:^|[^a-z])(?:date|datum|fecha|day|time|timestamp|published|created|updated|modified|posted"
    r"|released|issued|born|due|deadline|expires|start|end|at|on)(?:$|[^a-z])"
)
_HINT = "--kind, --decimal and --date-format say how to read it"


@dataclass
class _Field:
    possible: list[str]
    declared: bool = False
    native: set[type] = field(default_factory=set)
    untyped: bool = False  # some value came from a format that has only strings
    filled: bool = False
    doubt: str | None = None  # the value that keeps the field a string
    lead: int = 0  # how many more of its cells look like another kind than do not
    may_be_days: bool = False  # named like a date, and so far all like spreadsheets' day numbers
    days_note: str | None = None


class Metadata:
    """`observe` every table, then `convert` every table."""

    def __init__(
        self, kinds: Mapping[str, str], decimal: str | None, date_format: str | None
    ) -> None:
        self._declared = kinds
        self._decimal = decimal
        self._date_format = date_format
        self._fields: dict[str, _Field] = {}

    def observe(self, table: Table) -> None:
        for name, values in table.columns.items():
            if name not in self._fields:
                self._fields[name] = self._new_field(name)
            state = self._fields[name]
            state.native.update(map(type, values))
            state.untyped |= not table.typed
            state.lead += _lead(values)
            if state.possible != ["string"]:
                self._narrow(name, state, values, table)

    def kinds(self) -> dict[str, str]:
        return {name: _kind(state) for name, state in self._fields.items()}

    def absent(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if not matching([name], self._fields)]

    def notes(self) -> list[str]:
        notes = map(_note, self._fields.values())
        return list(filter(None, notes))

    def convert(self, table: Table) -> list[dict[str, Any]]:
        """Each record's metadata, without the fields for which it has no value."""
        records: list[dict[str, Any]] = [{} for _ in table.numbers]
        for name, values in table.columns.items():
            kind = _kind(self._fields[name])
            converted: Iterable[Any]
            if kind == "string":
                converted = (as_text(value).strip() or None for value in values)
            else:
                parse = self._parser(kind, table, declared=True)
                # Cells repeat, so each distinct one is parsed once; lists must not be shared.
                known = {} if kind == "list" else {v: parse(v) for v in _present(values)}
                converted = (
                    known[v] if known and v in known else None if is_missing(v) else parse(v)
                    for v in values
                )
            for record, value in zip(records, converted, strict=True):
                if value is not None:
                    record[name] = value
        return records

    def _new_field(self, name: str) -> _Field:
        for wanted, kind in self._declared.items():
            if matching([wanted], [name]):
                return _Field([kind], declared=True)
        words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
        is_code = _CODE_NAME.search(words) is not None
        possible = [kind for kind in KINDS if not (is_code and kind == "number")]
        return _Field(possible, may_be_days=_DATE_NAME.search(words) is not None)

    def _narrow(self, name: str, state: _Field, values: Sequence[Any], table: Table) -> None:
        present = _present(values)
        state.may_be_days = state.may_be_days and all(map(parsers.is_day_number, present))
        if state.may_be_days and present and not state.days_note:
            state.days_note = (
                f"{table.place(values.index(present[0]))}: {as_text(present[0])} in {name!r} may "
                f"be a spreadsheet's date; say which with --kind {name}=date or {name}=number"
            )
        for kind in [kind for kind in state.possible if kind != "string"]:
            parse = self._parser(kind, table, state.declared)
            for position, value in enumerate(present):
                try:
                    parse(value)
                except ValueError:
                    place, shown = table.place(values.index(value)), repr(as_text(value)[:40])
                    if state.declared:
                        raise place.error(f"{shown} in {name!r} is not a {kind}; {_HINT}") from None
                    if position > 0 or state.filled or not state.doubt:
                        state.doubt = f"{place}: {shown} keeps {name!r} a string field; {_HINT}"
                    state.possible.remove(kind)
                    break
        state.filled |= bool(present)

    def _parser(self, kind: str, table: Table, declared: bool) -> Callable[[Any], Any]:
        if kind == "number":
            return partial(
                parsers.parse_number,
                decimal=self._decimal,
                semicolons=table.semicolons,
                declared=declared,
            )
        if kind == "date":
            return partial(parsers.parse_date, date_format=self._date_format, declared=declared)
        parse = parsers.parse_boolean if kind == "boolean" else parsers.parse_list
        return partial(parse, declared=declared)


def _kind(state: _Field) -> str:
    if state.declared:
        return state.possible[0]
    if list in state.native:
        return "list"
    # A format that has numbers and booleans means a string where it only ever wrote strings.
    meant_as_text = not state.untyped and state.native <= {str, type(None)}
    kind = state.possible[0]
    return kind if state.filled and (kind == "date" or not meant_as_text) else "string"


def _note(state: _Field) -> str | None:
    if state.may_be_days:
        return state.days_note
    return state.doubt if _kind(state) == "string" and state.lead >= 0 else None


def _lead(values: Sequence[Any]) -> int:
    return sum(
        count if LOOKS_TYPED.fullmatch(text.strip()) else -count
        for text, count in Counter(as_texts(values)).items()
        if not is_missing(text)
    )


def _present(values: Sequence[Any]) -> list[Any]:
    """The values that are not missing, each once where that is safe (True equals 1)."""
    types = set(map(type, values))
    mergeable = types <= {str, int, float, type(None)} or types <= {str, bool, type(None)}
    return [v for v in (dict.fromkeys(values) if mergeable else values) if not is_missing(v)]
