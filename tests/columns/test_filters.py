import operator
import random
from datetime import UTC, date, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

import termspace as ts
from termspace.columns.filters import MAX_NESTING, Filter
from termspace.columns.table import MetadataTable

EDGES = [2**53, 2**53 + 1, 2.0**53, 2**63 - 1, 2.0**63, -(2**63), 1 - 2**63, -(2.0**63)]
ZONES = [None, UTC, timezone(timedelta(hours=13))]
POOLS = {
    "string": ["", "a", "a\0", "é", "\ud800", "\uffff", "😀", *map(str, range(40))],
    "number": [0, 0.0, -0.0, 1, 1.0, -1.5, -2.5, float("inf"), -float("inf"), *EDGES],
    "boolean": [False, True],
    "date": [date(1969, 12, day) for day in (29, 30, 31)]
    + [datetime(1969, 12, 30, hour, tzinfo=zone) for hour in (0, 12, 23) for zone in ZONES],
    "list": list(map(str, range(40))),
}
KINDS = {kind: kind for kind in POOLS}
COMPARE = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}


def compare(how, value, operand):
    def instant(moment):
        moment = datetime.fromisoformat(moment.isoformat())
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)

    if isinstance(operand, datetime):
        return how(instant(value), instant(operand))
    return how(instant(value).date() if isinstance(operand, date) else value, operand)


def passes(value, name, operand):
    items = [] if value is None else value if isinstance(value, list) else [value]
    if name == "exists":
        return (value is not None) == operand
    if name in ("ne", "not_in"):
        return not passes(value, "eq" if name == "ne" else "in", operand)
    if name in ("in", "all"):
        return (any if name == "in" else all)(passes(value, "eq", one) for one in operand)
    return any(compare(COMPARE.get(name, operator.eq), item, operand) for item in items)


def random_test(draw, kind):
    extra = {"list": ["all"], "boolean": []}.get(kind, list(COMPARE))
    name = draw.choice(["eq", "ne", "in", "not_in", "exists", *extra])
    if name in ("in", "not_in", "all"):
        return name, draw.choices(POOLS[kind], k=draw.choice([0, 1, 2, 40]))
    return name, draw.choice(POOLS["boolean" if name == "exists" else kind])


@pytest.mark.parametrize("seed", range(24))
def test_masks_agree_with_plain_python(seed):
    draw = random.Random(seed)
    share = [0.04, 0.5, 1][seed % 3]
    rows = [
        {
            kind: draw.choices(pool, k=draw.randrange(4)) if kind == "list" else draw.choice(pool)
            for kind, pool in POOLS.items()
            if draw.random() < share
        }
        for _ in range(draw.choice([3, 150]))
    ]
    columns = MetadataTable.concatenate(
        [(MetadataTable.build(x, 0, {}), None) for x in (rows[:2], rows[2:])]
    )
    for _ in range(60):
        where = {
            kind: dict(random_test(draw, kind) for _ in range(draw.choice([1, 1, 2])))
            for kind in draw.sample(list(POOLS), draw.choice([0, 1, 1, 1, 1, 2]))
        }
        tests = [(field, *test) for field in where for test in where[field].items()]
        expected = [all(passes(row.get(field), *test) for field, *test in tests) for row in rows]
        assert Filter(where, KINDS).mask(columns).tolist() == expected, where


@pytest.mark.parametrize("size", [255, 256, 65_535, 65_536])
def test_the_last_code_of_each_width(size):
    columns = MetadataTable.build([{"number": number} for number in range(size)], 0, {})
    for test, count in [(size - 1, 1), (size, 0), ({"lt": 10**400}, size), ({"gt": size - 3}, 2)]:
        assert Filter({"number": test}, KINDS).mask(columns).sum() == count


def test_filters_are_equal_by_value():
    one = Filter({"date": "2020-01-02", "number": {"in": [1, 2]}}, KINDS)
    same = Filter({"number": {"in": (2.0, 1)}, "date": {"eq": date(2020, 1, 2)}}, KINDS)
    midnight = Filter({"date": "2020-01-02T00:00Z", "number": {"in": [1, 2]}}, KINDS)
    assert one == same
    assert len({one, same, midnight}) == 2


@pytest.mark.parametrize(
    ("where", "error", "message"),
    [
        ("a", TypeError, "must map"),
        ({"numbr": 1}, ValueError, "'numbr'.*'number'"),
        ({"number": {"ge": 1}}, ValueError, "'ge'.*gte"),
        ({"number": {}}, ValueError, "no operator"),
        ({"list": {"gt": "a"}}, ValueError, "'gt'.*all"),
        ({"number": "1"}, TypeError, "expected a number"),
        ({"number": True}, TypeError, "expected a number"),
        ({"number": float("nan")}, TypeError, "exists"),
        ({"string": ["a"]}, TypeError, '"in"'),
        ({"string": {"in": "ab"}}, TypeError, "list of values"),
        ({"string": {"exists": "no"}}, TypeError, "True or False"),
        ({"$or": {"number": 1}}, TypeError, "list of filters"),
        ({"$not": [{"number": 1}]}, TypeError, "must map"),
        ({"$and": [{"numbr": 1}]}, ValueError, "'numbr'"),
        ({"date": "May"}, ValueError, "field 'date'.*ISO"),
    ],
)
def test_mistakes_are_explained(where, error, message):
    with pytest.raises(error, match=message):
        Filter(where, KINDS)


@pytest.mark.parametrize("spacing", [1, 3, 20])
def test_rare_and_common_values_among_many(spacing):
    values = [min(at // spacing, 299) if at % spacing == 0 else None for at in range(8000)]
    columns = MetadataTable.build([{"n": value} for value in values], 0, {})
    for low, high in [(0, 0), (7, 7), (7, 12), (298, 298), (299, 299), (0, 299)]:
        tests = {"eq": low} if low == high else {"gte": low, "lte": high}
        expected = [value is not None and low <= value <= high for value in values]
        assert Filter({"n": tests}, columns.kinds).mask(columns).tolist() == expected


def random_where(draw, depth):
    where = {}
    for key in draw.sample([*POOLS, *["$and", "$or", "$not"] * depth], draw.choice([0, 1, 1, 2])):
        if key == "$not":
            where[key] = random_where(draw, depth - 1)
        elif key in POOLS:
            where[key] = dict([random_test(draw, key)])
        else:
            where[key] = [random_where(draw, depth - 1) for _ in range(draw.randrange(4))]
    return where


def holds(row, key, test):
    if key == "$not":
        return not holds(row, "$and", [test])
    if key in POOLS:
        return all(passes(row.get(key), *each) for each in test.items())
    clauses = (all(holds(row, *each) for each in where.items()) for where in test)
    return all(clauses) if key == "$and" else any(clauses)


def test_and_or_and_not_agree_with_plain_python():
    draw = random.Random(0)
    rows = [
        {kind: draw.choice(POOLS[kind]) for kind in draw.sample(list(POOLS)[:4], 3)}
        for _ in range(40)
    ]
    columns = MetadataTable.build(rows, 0, {})
    for _ in range(300):
        where = random_where(draw, 3)
        expected = [holds(row, "$and", [where]) for row in rows]
        assert Filter(where, KINDS).mask(columns).tolist() == expected, where


def test_nesting_has_a_limit():
    where = {"number": 1}
    for _ in range(MAX_NESTING):
        where = {"$or": [where]}
    assert Filter(where, KINDS).mask(MetadataTable.build([{"number": 1}], 0, {})).all()
    assert Filter(where, KINDS) == Filter(where, KINDS)
    with pytest.raises(ValueError, match=f"at most {MAX_NESTING} deep"):
        Filter({"$not": where}, KINDS)


@pytest.mark.parametrize("bound", ["2024-2-1", "02/01/2024", "2024-02-30", "1 Feb 2024"])
def test_a_bound_on_iso_strings_must_be_iso(bound):
    index = ts.Index(["a"] * 3, metadata=[{"day": day} for day in ("2024-02-01", "tbd", None)])
    with pytest.raises(ValueError, match="holds ISO dates"):
        index.search("a", where={"$not": {"day": {"gte": bound}}})
    assert len(index.search("a", where={"day": {"gte": "2024-02", "lt": "2025"}})) == 1
    index.add(["a"], metadata=[{"day": "0 days"}])  # now it is a field of any text
    assert index.search("a", where={"day": {"lte": bound}})[-1].id == 3


@given(st.lists(st.text("ab\U0010ffff", max_size=3), min_size=1), st.text("ab", max_size=2))
def test_prefix_is_startswith(names, start):
    rows = [{"name": name, "names": [name, name[1:]]} for name in names]
    index = ts.Index(["a"] * len(rows), metadata=rows)
    for field in rows[0]:
        found = index.search("a", len(rows), where={field: {"prefix": start}})
        held = ([row[field]] if field == "name" else row[field] for row in rows)
        passing = [n for n, each in enumerate(held) if any(x.startswith(start) for x in each)]
        assert found.ids.tolist() == passing
