"""Results pages in plain Python, from the scores of an ordinary search."""

from collections import Counter
from datetime import UTC, datetime, timedelta, timezone

import numpy as np

NOON = datetime(2024, 1, 1, 12, tzinfo=UTC)
VALUES = {
    "few": lambda rng: rng.choice([0, -0.0, 1, 1.0, 2.5, -3]),
    "many": lambda rng: rng.randrange(10**6),
    "name": lambda rng: rng.choice(["", "a", "b", "é", "😀", *map(str, range(30))]),
    "flag": lambda rng: rng.random() < 0.9,
    "time": lambda rng: (NOON + timedelta(rng.randrange(4))).astimezone(
        timezone(timedelta(hours=rng.randrange(2)))
    ),
    "rare": lambda rng: rng.choice("xyz") if rng.random() < 0.03 else None,
    "likes": lambda rng: rng.choice([0, 0.5, 1, 3, 1000]),
    "tags": lambda rng: rng.choices("pqrs", k=rng.randrange(4)),
}
ORDERED = [name for name in VALUES if name != "tags"]


def catalogue(rng, size):
    words = (rng.choices("abcdefgh", range(8, 0, -1), k=rng.randrange(7)) for _ in range(size))
    rows = [
        {name: make(rng) if rng.random() < 0.85 else None for name, make in VALUES.items()}
        for _ in range(size)
    ]
    extras = (rng.choices(["", "rare", "odd"], [94, 4, 2]) for _ in range(size))
    return [" ".join(each + extra) for each, extra in zip(words, extras, strict=True)], rows


def random_search(rng):
    choices = {
        "offset": rng.choice([0, 1, 7, 60, 10**30]),
        "facets": rng.sample(list(VALUES), 2),
        "sort": [rng.choice(["", "-"]) + name for name in rng.sample(ORDERED, rng.randint(1, 3))],
        "group_by": rng.choice(ORDERED),
        "boost": "likes",
        "where": {"name": {"prefix": rng.choice(["", "1"])}},
        "min_score": rng.choice([0, 0.7]),
    }
    options = {name: value for name, value in choices.items() if rng.random() < 0.4}
    if "group_by" in options:
        options["per_group"] = rng.choice([1, 1, 3])
    return (
        rng.choice([None, "a", "h", "b g", "a c e", "zebra", "rare odd"]),
        rng.choice([0, 1, 10, 500]),
        options,
    )


def matches(index, rows, query, options):
    """Ids and scores, in the page's order."""
    scores = dict.fromkeys(index, 0.0) if query is None else dict(index.search(query, len(index)))
    for id in scores if "boost" in options else ():
        boost = rows[id]["likes"]
        scores[id] = float(np.float32(scores[id]) * np.float32(1 if boost is None else boost))
    found = [hit for hit in scores.items() if hit[1] >= options.get("min_score", -np.inf)]
    if "where" in options:
        start = options["where"]["name"]["prefix"]
        named = (hit for hit in found if rows[hit[0]]["name"] is not None)
        found = [hit for hit in named if rows[hit[0]]["name"].startswith(start)]
    found.sort(key=lambda hit: (-hit[1], hit[0]))
    for key in reversed(options.get("sort", [])):
        name = key.removeprefix("-")
        having = [hit for hit in found if rows[hit[0]][name] is not None]
        having.sort(key=lambda hit: rows[hit[0]][name], reverse=key != name)
        found = having + [hit for hit in found if rows[hit[0]][name] is None]
    return found


def check_page(page, index, texts, rows, query, k, options):
    found, kept, seen = matches(index, rows, query, options), [], Counter()
    for id, score in found:
        group = rows[id].get(options.get("group_by"))
        seen[group] += 1
        if group is None or seen[group] <= options["per_group"]:
            kept.append((id, score))
    expected = kept[options.get("offset", 0) :][:k]
    assert list(page) == expected, (query, k, options)
    assert page.total == len(found)
    assert list(page.facets) == options.get("facets", [])
    for name, facet in page.facets.items():
        held = (rows[id][name] for id, _ in found if rows[id][name] is not None)
        counts = Counter(x for value in held for x in (set(value) if name == "tags" else [value]))
        assert list(facet.items()) == sorted(counts.items(), key=lambda each: (-each[1], each[0]))
        values = [value if value == value else None for value in page.column(name).tolist()]
        assert values == [rows[id][name] for id, _ in expected]
    if page.facets:
        assert page.texts() == [texts[id] for id, _ in expected]
