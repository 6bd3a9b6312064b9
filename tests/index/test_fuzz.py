"""Saved indexes with altered content and mended checksums, so that only structure can tell.

Each must be refused with a clear error, or work. For a longer run, best on a build with
sanitizers: `python tests/index/test_fuzz.py SECONDS`.
"""

import copy
import itertools
import json
import pickle
import random
import re
import sys
import tempfile
import time
from contextlib import suppress
from datetime import UTC, date, datetime
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

import termspace as ts
from termspace import storage
from termspace.scoring._queries import Queries
from termspace.segments.verify import verify
from termspace.storage.bundle import DTYPES, Bundle
from termspace.storage.manifest import read_manifest, write_manifest

ODD_VALUES = [
    None,
    True,
    -1,
    0,
    1.5,
    2**63,
    10**30,
    "",
    "string",
    [],
    [[]],
    {},
    {"own": 1},
    [None, None],
]
EDGES = [0, 1, 2, 127, 128, 254, 255, 65_535, 86_400, 2**31, 2**32 - 1, 2**53, 2**63 - 1, -1]
RELEASED = Path(__file__).parents[1] / "formats" / "version-1"
STREAMS = r"lists\.(data|entries|positions\.data)"
FILTERS = [
    {"lang": {"gte": "en"}},
    {"n": {"lt": 3}},
    {"rare": True},
    {"tags": {"in": ["x", "é"]}},
    {"day": {"gt": "2020-01-02"}},
]


def row(number):
    day = date(2020, 1, 1 + number % 9) if number % 2 else datetime(2020, 1, 2, tzinfo=UTC)
    values = {"lang": ["en", "fré"][number % 2], "n": number / 2 if number % 3 else number}
    return values | {"day": day, "tags": ["x", "é"][: number % 3], "rare": number == 5 or None}


def samples(folder):
    """Commits that hold every kind of array, with deletions, in two segments."""
    texts = [
        f"all é{number % 7} w{number} " + "many " * (300 * (number == 3)) for number in range(40)
    ]
    rows = list(map(row, range(40)))
    plain = ts.Index(texts, metadata=rows, store=True)
    plain.add(["all new"], metadata=rows[:1])
    fields = ts.Index(
        [{"text": text, "title": text.split()[:2]} for text in texts],
        ids=[f"é{number}" for number in range(40)],
        fields={"text": 1_000_000, "title": 1},
        analyzer=ts.Analyzer("porter"),
        metadata=rows,
        store=True,
    )
    fields.add([{"text": ["all"]}], ids=["last"])
    every = {"all": 5, "many": 40, "é3": 500, "w5": 9000}  # one list of each kind
    spread = [" ".join(w for w, n in every.items() if at % n == 0) for at in range(66_002)]
    wide = ts.Index(spread, ids=range(132_004, 0, -2), weighting="tfidf")
    weighted = ts.Index.from_vectors([{"all": 0.5, f"w{n % 9}": n} for n in range(900)])
    spread[::9000] = ["all w5 " * 200] * 8  # lengths that a byte cannot hold
    indexes = [plain, fields, wide, weighted, ts.Index(spread, weighting="bm25")]
    for number, index in enumerate(indexes):
        index.save(folder / str(number))
        index.delete(index.ids[1:3])
        index.save()
    return [storage.load(each) for each in (*sorted(folder.iterdir()), RELEASED)]


def altered_array(array, draw):
    array, choice = array.copy(), draw.randrange(10)
    at, other = (draw.randrange(len(array) or 1) for _ in range(2))
    if choice == 0:
        return array.astype(draw.choice(sorted(DTYPES)))
    if choice == 1 or not len(array):
        return np.append(array, np.full(1, draw.randrange(3), array.dtype))
    if choice == 2:
        return draw.choice([array[:at], array[at:], array[:0], array[::-1], array * 0])
    if choice == 3:
        array[[at, other]] = array[[other, at]]
    elif choice < 6:
        array.view(np.uint8)[draw.randrange(array.nbytes)] ^= 1 << draw.randrange(8)
    elif choice < 8:
        array[at : at + 1] += np.array(draw.choice([1, -1])).astype(array.dtype)
    else:
        edges = [*EDGES, np.nan, np.inf] if array.dtype.kind == "f" else EDGES
        array[draw.choice([at, -1])] = np.array(draw.choice(edges)).astype(array.dtype)
    return array


def alter_json(value, draw):
    key = draw.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if isinstance(value[key], dict | list) and value[key] and draw.random() < 0.7:
        alter_json(value[key], draw)
    elif draw.random() < 0.2:
        del value[key]
    else:
        siblings = list(value.values()) if isinstance(value, dict) else value
        value[key] = copy.deepcopy(draw.choice(ODD_VALUES + siblings))


def forge(commit, folder, alter):
    """Save a copy of the commit, after `alter` has had its content, arrays and facts."""
    content = copy.deepcopy(commit.content)
    arrays = {name: dict(bundle.arrays) for name, bundle in commit.bundles.items()}
    facts = {name: copy.deepcopy(bundle.facts) for name, bundle in commit.bundles.items()}
    with np.errstate(all="ignore"), mock.patch("os.fsync"):
        alter(content, list(arrays.values()), [each for each in facts.values() if each])
        bundles = [Bundle(each, name, facts[name]) for name, each in arrays.items()]
        storage.commit(folder, content, bundles, base=None, overwrite=True)
        write_manifest(folder, read_manifest(folder)._replace(version=commit.version))


def alter_at_random(content, bundles, facts, draw):
    for _ in range(draw.choice([1, 1, 1, 2, 3])):
        (arrays,) = draw.choices(bundles, [len(each) + 1 for each in bundles])
        if draw.random() < 0.15 or not arrays:
            alter_json(draw.choice([each for each in (content, *facts) if each]), draw)
        elif draw.random() < 0.4 and "lists.data" in arrays:
            name = draw.choice([each for each in arrays if re.search(STREAMS, each)])
            data = arrays[name] = arrays[name].copy()
            for _ in range(draw.choice([1, 3, 30]) * bool(len(data))):
                data[draw.randrange(len(data))] = draw.choice([0, 127, draw.randrange(128)])
        elif draw.random() < 0.05:
            del arrays[draw.choice(list(arrays))]
        else:
            name = draw.choice(list(arrays))
            arrays[name] = altered_array(arrays[name], draw)


def use(index):
    if index.positions:
        index.search(ts.parse('"all é1" "many many"~1 w* al~ -w3'), proximity=True)
        index.count(ts.Phrase("all all", slop=3))
        index.complete("w")
    settings = index.searcher().settings
    query = ["all", "many", "é3", "w5", "appl"]
    scorer = index.searcher().scorer(None)
    for prune, sweep in ((True, False), (True, True), (False, False)):
        scorer.search(scorer.weigh(Queries([query], str.split)), 3, prune=prune, sweep=sweep)
    index.score(query, index.ids[:9])
    for leaf in index.searcher().snapshot.leaves if index.positions else ():
        leaf.select(query).read_positions(0, len(query))
    if settings.keeps_words:
        index.searcher().snapshot.terms_of_words(query)
    for weighting in (
        [None] if settings.holds != "texts" else [None, "bm25", "dirichlet", "atc.Lnu"]
    ):
        assert np.isfinite(index.search(query, 3, weighting=weighting).scores).all()
    for name in index.fields if settings.sections and len(index.fields or ()) > 1 else ():
        for weight, weighting in ((0, None), (2.5, None), (2.5, "atc.atc")):
            index.search(query, 3, weighting=weighting, fields={name: weight})
    for where in FILTERS:
        if where.keys() <= index.searcher().metadata_kinds.keys():
            with suppress(TypeError, ValueError):  # the field may be of another kind now
                index.search(query, where=where)
    for hit in index.search(query, 50):
        assert isinstance(hit.metadata, dict)
        assert not index.store or len(hit.snippet(20).text) <= 20


def outgrow(index):
    """Add so much that small saved segments merge with a draft."""
    terms = ["all", "many", "é3", *map(str, range(2000))]
    state, ids = index.searcher().state, None
    if state.next_id is None:
        ids = ["new" if state.snapshot.id_kind is str else -7]
    if state.settings.holds != "texts":
        index.add_vectors([dict.fromkeys(terms, 1.0)], ids=ids)
    else:
        text = " ".join(terms)
        index.add([dict.fromkeys(index.fields, text) if index.fields else text], ids=ids)


def try_out(folder):
    """Whether the index opened and did all that was asked of it."""
    try:
        index = ts.Index.open(folder)
        use(index)
        index.delete(index.ids[:1])
        outgrow(index)
        index.compact()
        use(pickle.loads(pickle.dumps(index)))
    except (ts.CorruptIndexError, ts.AnalyzerMismatchError):
        return False
    except ValueError as error:
        # Opening does not recount each document's postings, so moved ones are noticed only in use.
        if not re.search("pass weighting=|returned NaN|could overflow|too large", str(error)):
            raise
        return False
    return True


def fuzz(commits, folder, seed):
    draw = random.Random(seed)
    (commit,) = draw.choices(commits, [5, 5, 2, 3, 1, 3])
    forge(commit, folder, lambda *parts: alter_at_random(*parts, draw))
    return try_out(folder)


@pytest.fixture(scope="module")
def commits(tmp_path_factory):
    return samples(tmp_path_factory.mktemp("samples"))


def test_an_unaltered_copy_works(commits, tmp_path):
    for commit in commits:
        forge(commit, tmp_path, lambda *parts: None)
        assert try_out(tmp_path)


@pytest.mark.parametrize(
    ("name", "at", "value"),
    [
        ("metadata.0.text", 1, 0xFF),  # not UTF-8
        ("metadata.0.offsets", 1, 5),  # inside a character
        ("metadata.2.keys", -1, 2**62),  # after the year 9999
        ("metadata.2.tags", 0, 2**30),  # no time zone's offset
        ("documents.max_tf", 0, 0),  # formulas divide by these
        ("documents.length", 0, 0),
        ("documents.distinct", 0, 0),
        ("ids.first", 0, 7),  # the next id would be one of them
    ],
)
def test_values_that_would_fail_only_when_used_are_found(commits, tmp_path, name, at, value):
    def alter(content, bundles, facts):
        bundles[0][name] = bundles[0][name].copy()
        bundles[0][name][at] = value

    forge(commits[0], tmp_path, alter)
    with pytest.raises(ts.CorruptIndexError, match="is damaged"):
        verify(ts.Index.open(tmp_path).searcher().snapshot, "it")


@pytest.mark.parametrize(
    ("own", "other", "array"), [("tfidf", "bm25", "norm_starts"), ("bm25", "tfidf", "long")]
)
def test_a_large_segments_measures_come_back_and_stay_in_bounds(own, other, array, tmp_path):
    counts = np.random.default_rng(0).integers(1, 9, (70_000, 2))
    counts[::5000, 0] = np.arange(244, 258)
    texts = ["a " * a + "b " * b + "c" * (a > 9) for a, b in counts.tolist()]
    ts.Index(texts, weighting=own).save(tmp_path / "sound")
    saved, plain = ts.Index.open(tmp_path / "sound"), ts.Index(texts, weighting=other)
    snapshot = saved.searcher().snapshot
    verify(snapshot, "it")
    assert snapshot.statistic("size").take(snapshot.live).tolist() == list(map(len, texts))
    for query in ("c", "a b c"):
        ours, theirs = (index.search(query, 70_000, weighting=own) for index in (saved, plain))
        assert np.array_equal(ours.ids, theirs.ids)
        assert np.array_equal(ours.scores, theirs.scores)
        saved.delete([len(query), 69_000 + len(query)])
        plain.delete([len(query), 69_000 + len(query)])

    def alter(content, bundles, facts):
        bundles[0][f"documents.{array}"] = np.full_like(bundles[0][f"documents.{array}"], 2**32 - 1)

    forge(storage.load(tmp_path / "sound"), tmp_path / "forged", alter)
    assert np.isfinite(ts.Index.open(tmp_path / "forged").search("a c").scores).all()


def test_version_1_lengths_may_be_wider_than_they_need(commits, tmp_path):
    """As in the pieces of a segment that had too many documents, one of them enormous."""

    def alter(content, bundles, facts):
        for arrays in (each for each in bundles if "documents.length" in each):
            arrays["documents.length"] = arrays["documents.length"].astype(np.float64)

    forge(commits[-1], tmp_path, alter)
    assert ts.Index.open(tmp_path).search("apple") == ts.Index.open(RELEASED).search("apple")


def test_a_page_of_the_dictionary_may_not_run_into_the_next(tmp_path):
    ts.Index([[f"a{n:02}"] for n in range(17)]).save(tmp_path / "sound")

    def alter(content, bundles, facts):
        entries, pages = bundles[0]["lists.entries"], bundles[0]["lists.pages"]
        extra = list(b"\x1299\x02")  # "a99", with one posting
        bundles[0]["lists.entries"] = np.insert(entries, pages[1], extra)
        bundles[0]["lists.pages"] = pages + len(extra) * (pages > 0)
        bundles[0]["lists.keys"] = np.array([bundles[0]["lists.keys"][0], 2**63], np.uint64)

    forge(storage.load(tmp_path / "sound"), tmp_path / "forged", alter)
    with pytest.raises(ts.CorruptIndexError, match="too many terms"):
        ts.Index.open(tmp_path / "forged").search(["a99"])


@pytest.mark.parametrize(("sample", "fields"), [(0, [["text", 1]]), (1, None)])
def test_stored_text_must_have_the_manifests_fields(commits, tmp_path, sample, fields):
    changes = {"fields": fields, "positions": False, "sections": False}
    forge(commits[sample], tmp_path, lambda content, *rest: content.update(changes))
    with pytest.raises(ts.CorruptIndexError, match="lacks its fields"):
        ts.Index.open(tmp_path).search("all")[0].snippet()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # a forged length of 0 may divide
def test_altered_indexes_are_refused_or_work(commits, tmp_path):
    assert {fuzz(commits, tmp_path, seed) for seed in range(200)} == {True, False}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        originals, end = samples(Path(name)), time.monotonic() + float(sys.argv[1])
        outcomes = {"worked": 0, "refused": 0, "failed": 0}
        for seed in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count()):
            try:
                outcomes["worked" if fuzz(originals, Path(name) / "copy", seed) else "refused"] += 1
            except Exception as error:
                outcomes["failed"] += 1
                print(f"seed {seed}: {error!r}"[:200], flush=True)
        print(json.dumps(outcomes))
