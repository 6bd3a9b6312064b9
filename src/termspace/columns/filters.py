"""`where=`: conditions on metadata, checked once and turned into a mask for each segment."""

import re
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set, ValuesView
from contextlib import suppress
from copy import deepcopy
from datetime import date, datetime
from typing import Any, NamedTuple

import numpy as np

from termspace._base.arrays import Bools
from termspace.columns import values
from termspace.columns.dictionary import StringDictionary
from termspace.columns.table import MetadataTable, check_field

MAX_NESTING = 64

_EQUALITY = ("eq", "ne", "in", "not_in", "exists")
_ORDER = ("gt", "gte", "lt", "lte")
_OPERATORS = {
    values.STRING: (*_EQUALITY, *_ORDER, "prefix"),
    values.NUMBER: _EQUALITY + _ORDER,
    values.DATE: _EQUALITY + _ORDER,
    values.BOOLEAN: _EQUALITY,
    values.LIST: (*_EQUALITY, "all", "prefix"),
    values.UNSET: (*_EQUALITY, *_ORDER, "all", "prefix"),
}
# As text, these sort among ISO dates just where they should.
_START_OF_DATE = re.compile(r"[0-9]{0,4}|[0-9]{4}-(?:(?:0[1-9]|1[0-2])-?)?")

Span = tuple[Any, Any]  # the least and greatest sort keys that equal an operand


class _Condition(NamedTuple):
    field: str
    kind: str
    operator: str  # "in", "exists", "prefix", or one of _ORDER
    spans: frozenset[Span]
    negated: bool
    moments: frozenset[Span]  # of a string or list field: the keys of operands that are dates


class _Group(NamedTuple):
    needs_all: bool  # of its members; otherwise any
    members: "frozenset[_Condition | _Group]"
    negated: bool = False


class Filter:
    """Conditions that must all hold, as in `{"lang": "en", "year": {"gte": 2020}}`.

    In place of a field, `$and` and `$or` take a list of such mappings, and `$not` takes one.
    `ne` and `not_in` are the exact opposites of `eq` and `in`, so a document without the field
    passes them. A list equals each of its items. A date without a time stands for that whole day
    in UTC, so `{"lte": "2020-12-31"}` includes its evening. Strings that spell ISO dates are
    compared with a date as dates.
    """

    __slots__ = ("_root",)

    def __init__(self, where: Mapping[str, Any], kinds: Mapping[str, str]) -> None:
        """`kinds` are those of the whole index's fields."""
        self._root = _parse_where(where, kinds, 0)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Filter) and self._root == other._root

    def __hash__(self) -> int:
        return hash(self._root)

    @property
    def is_empty(self) -> bool:
        """Whether everything passes for want of a condition, as with `{"$and": []}`."""
        return _outcome(self._root) is True

    def mask(self, columns: MetadataTable) -> Bools:
        """Which of a segment's documents pass, as a new array."""
        return _mask(self._root, columns)

    def masks(self, tables: Sequence[MetadataTable]) -> list[Bools]:
        """`mask` for each of an index's segments, whose values may show a bound to be wrong."""
        _check_text_bounds(self._root, tables)
        return [self.mask(table) for table in tables]


def rereadable(where: Any, depth: int = 0) -> Any:
    """A deep copy of a filter, with lists for its iterators, to be used again or pickled."""
    if depth > 2 * MAX_NESTING + 2:  # `Filter` refuses it; each $and is a mapping and a list
        return where
    if isinstance(where, Mapping):
        return {key: rereadable(each, depth + 1) for key, each in where.items()}
    if isinstance(where, list | tuple | Iterator | Set | ValuesView | deque):
        return [rereadable(each, depth + 1) for each in where]
    return deepcopy(where)


def _parse_where(where: Any, kinds: Mapping[str, str], depth: int) -> _Group:
    if not isinstance(where, Mapping):
        raise TypeError(f"where must map fields to conditions, not be a {type(where).__name__}")
    if depth > MAX_NESTING:
        raise ValueError(f"where may nest $and, $or and $not at most {MAX_NESTING} deep")
    members: list[_Condition | _Group] = []
    for key, test in where.items():
        if key == "$not":
            members.append(_parse_where(test, kinds, depth + 1)._replace(negated=True))
        elif key in ("$and", "$or"):
            if not isinstance(test, list | tuple):
                raise TypeError(f"{key} takes a list of filters, not a {type(test).__name__}")
            clauses = frozenset(_parse_where(each, kinds, depth + 1) for each in test)
            members.append(_Group(key == "$and", clauses))
        else:
            check_field(key, kinds)
            tests = test if isinstance(test, Mapping) else {"eq": test}
            try:
                members += _parse_tests(key, kinds[key], tests)
            except (TypeError, ValueError) as error:
                raise type(error)(f"filter on {kinds[key]} field {key!r}: {error}") from None
    return _Group(True, frozenset(members))


def _outcome(test: _Condition | _Group) -> bool | None:
    """Whether a document passes; None if that depends on a condition."""
    if isinstance(test, _Condition):
        return None
    outcomes, deciding = set(map(_outcome, test.members)), not test.needs_all
    if deciding not in outcomes and None in outcomes:
        return None
    return (deciding if deciding in outcomes else test.needs_all) != test.negated


def _parse_tests(field: str, kind: str, tests: Mapping[str, Any]) -> list[_Condition]:
    def condition(operator: str, operands: Iterable[Any], negated: bool = False) -> _Condition:
        given = list(operands)
        spans = frozenset(span for operand in given for span in _spans(kind, operand))
        dates = map(_as_moment, given) if kind in (values.STRING, values.LIST) else ()
        moments = frozenset(map(_moment_span, filter(None, dates)))
        return _Condition(field, kind, operator, spans, negated, moments)

    allowed = ", ".join(_OPERATORS[kind])
    if not tests:
        raise ValueError(f"no operator is given; it takes {allowed}")
    conditions = []
    for operator, operand in tests.items():
        if operator not in _OPERATORS[kind]:
            raise ValueError(f"no operator {operator!r}; it takes {allowed}")
        if operator == "exists":
            if not isinstance(operand, bool | np.bool_):
                raise TypeError(f"'exists' takes True or False, not {operand!r}")
            conditions.append(condition(operator, [], not operand))
        elif operator == "prefix":
            if not isinstance(operand, str):
                raise TypeError(f"'prefix' takes a string, not {operand!r}")
            start = values.encode_item(operand) if kind == values.LIST else str(operand)
            spans = frozenset([(start, start)])
            conditions.append(_Condition(field, kind, operator, spans, False, frozenset()))
        elif operator in _ORDER:
            conditions.append(condition(operator, [operand]))
        elif operator in ("eq", "ne"):
            conditions.append(condition("in", [operand], operator == "ne"))
        elif isinstance(operand, str | bytes | Mapping) or not isinstance(operand, Iterable):
            raise TypeError(f"{operator!r} takes a list of values, not {operand!r}")
        elif operator == "all":
            conditions += [condition("in", [item]) for item in operand]
        else:
            conditions.append(condition("in", operand, operator == "not_in"))
    return conditions


def _spans(kind: str, operand: Any) -> list[Span]:
    if isinstance(operand, list | tuple | set | frozenset | np.ndarray):
        raise TypeError('expected one value; for any of several, use {"in": [...]}')
    value: Any = values.plain_item(operand) if kind == values.LIST else values.plain(operand)
    if value is None:
        raise TypeError(f'{operand!r} equals nothing; for missing values, use {{"exists": False}}')
    if kind == values.UNSET:
        return []
    if kind == values.LIST:
        # 7 equals "7": files and the command line give every item as text.
        forms = values.encode_item(str(value)), values.NUMBER_MARK + str(value)
        return [(form, form) for form in forms]
    if kind == values.DATE and isinstance(value, str):
        value = _parse_moment(value)
    elif kind == values.STRING and isinstance(value, date):
        value = value.isoformat()
    if values.KIND_OF_TYPE[type(value)] != kind:
        raise TypeError(f"expected a {kind}, not {operand!r}")
    if kind == values.DATE:
        return [_moment_span(value)]
    return [_float_span(operand, value) if isinstance(value, float) else (value, value)]


def _float_span(operand: Any, value: float) -> Span:
    """A float32 is held as the 4.7 that it prints, or as 4.699999809265137 if it came widened.

    An operand that is one equals both. Polars and Arrow widen any value taken from a column, but
    it can be told: it is exactly a float32, in more digits than anyone types.
    """
    other = value
    if isinstance(operand, np.float16 | np.float32):
        other = float(operand)
    elif float(f"{value:.13g}") != value and not value.is_integer():
        narrow = np.float32(value)
        other = values.plain(narrow) if float(narrow) == value else value
    return min(value, other), max(value, other)


def _as_moment(operand: Any) -> date | None:
    value = values.plain(operand)
    if isinstance(value, str):
        return values.iso_moment(value)
    return value if isinstance(value, date) else None


def _moment_span(moment: date) -> Span:
    key, tag = values.encode_moment(moment)
    return key, (key + values.MICROSECONDS_PER_DAY - 1 if tag == values.DAY else key)


def _parse_moment(text: str) -> date:
    for form in (date, datetime):
        with suppress(ValueError):
            return form.fromisoformat(text)
    raise ValueError(f"{text!r} is not an ISO date, such as 2020-12-31 or 2020-12-31T18:30:00Z")


def _check_text_bounds(test: _Condition | _Group, tables: Sequence[MetadataTable]) -> None:
    """Compared as text, "2024-2-1" would come after "2024-03-05"."""
    if isinstance(test, _Group):
        for member in test.members:
            _check_text_bounds(member, tables)
    elif test.kind == values.STRING and test.operator in _ORDER and not test.moments:
        [(bound, _)] = test.spans
        columns = (table.fields.get(test.field) for table in tables)
        held = [column.dictionary for column in columns if column is not None]
        if not _START_OF_DATE.fullmatch(bound) and _are_dates(held, bound[0].isdecimal()):
            raise ValueError(
                f"filter on field {test.field!r}, which holds ISO dates: "
                f"{bound!r} is not one, such as 2020-12-31 or 2020-12-31T18:30:00Z"
            )


def _are_dates(held: list[Any], only_digit_led: bool) -> bool:
    """Whether there are strings, and all are ISO dates; words such as "tbd" may be let pass."""
    found = 0
    for strings in held:
        among = strings.digit_led if only_digit_led else range(len(strings))
        if among and not (
            values.iso_moment(strings.value(among[0])) and len(strings.moments[0]) == len(among)
        ):
            return False
        found += len(among)
    return found > 0


def _mask(test: _Condition | _Group, columns: MetadataTable) -> Bools:
    mask = _group_mask(test, columns) if isinstance(test, _Group) else _field_mask(test, columns)
    return np.logical_not(mask, out=mask) if test.negated else mask


def _group_mask(group: _Group, columns: MetadataTable) -> Bools:
    masks = (_mask(member, columns) for member in group.members)
    passing = next(masks, None)
    if passing is None:
        return np.full(columns.size, group.needs_all)
    combine = np.logical_and if group.needs_all else np.logical_or
    for mask in masks:
        combine(passing, mask, out=passing)
    return passing


def _field_mask(condition: _Condition, columns: MetadataTable) -> Bools:
    column = columns.fields.get(condition.field)
    if column is None or column.kind != condition.kind:
        return np.zeros(columns.size, bool)
    if condition.operator == "exists":
        return column.exists()
    dictionary, operator = column.dictionary, condition.operator
    found = (_select(len(dictionary), dictionary.sort_key, operator, s) for s in condition.spans)
    ranges = [range(each.start + 1, each.stop + 1) for each in found if each]
    if condition.moments and isinstance(dictionary, StringDictionary):
        return column.having_flagged(_codes_by_date(dictionary, condition, ranges))
    return column.having(ranges)


def _codes_by_date(strings: StringDictionary, condition: _Condition, as_text: list[range]) -> Bools:
    """Which codes pass, given those that would as text, once ISO strings are read as dates.

    Text still orders "2020-12" and "2020-12-31-notes"; "" and "tbd" are neither early nor late.
    """
    table = np.zeros(len(strings) + 1, bool)
    for codes in as_text:
        table[codes.start : codes.stop] = True
    by_position = table[1:]
    if condition.operator in _ORDER:
        by_position[: strings.digit_led.start] = by_position[strings.digit_led.stop :] = False
    keys, positions = strings.moments
    by_position[positions] = False
    for span in condition.moments:
        found = _select(len(keys), keys.item, condition.operator, span)
        by_position[positions[found.start : found.stop]] = True
    return table


def _select(size: int, key: Callable[[int], Any], operator: str, span: Span) -> range:
    """Which of `size` positions, whose keys ascend, pass."""
    positions, start, stop = range(size), 0, size
    if operator == "prefix":
        stop = bisect_right(positions, span[1], key=lambda at: key(at)[: len(span[1])])
    if operator in ("in", "gte", "prefix"):
        start = bisect_left(positions, span[0], key=key)
    if operator in ("in", "lte"):
        stop = bisect_right(positions, span[1], key=key)
    if operator == "gt":
        start = bisect_right(positions, span[1], key=key)
    if operator == "lt":
        stop = bisect_left(positions, span[0], key=key)
    return range(start, stop)
