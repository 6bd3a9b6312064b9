"""String arrays, posting lists, merges and chunked builds, against plain Python."""

import math
import random
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import corpora

import termspace as ts
from termspace._base._sorting import sort_strings
from termspace._base._strings import Strings
from termspace.indexing import chunks, merge
from termspace.postings._lists import Lists
from termspace.postings._selection import Selection, Source
from termspace.segments.ids import Ids
from termspace.segments.segment import Segment

PIECES = ["", "\0", "a", "b", "abcdefg", "abcdefgh", "\x7f", "é", "\ud800", "\uffff", "😀"]


@given(
    st.integers(0, 400), st.integers(1, len(PIECES)), st.sampled_from(["", "p" * 50]), st.integers()
)
def test_strings_sort_stably_and_are_found(count, variety, prefix, seed):
    draw = random.Random(seed)
    pieces = draw.sample(PIECES, variety)
    texts = [prefix + "".join(draw.choices(pieces, k=draw.randrange(5))) for _ in range(count)]
    strings = Strings.encode(texts)
    strings.check(ascending=False)
    order, repeats = sort_strings(strings)
    assert order.tolist() == sorted(range(count), key=texts.__getitem__)
    assert repeats.tolist() == [a == b for a, b in pairwise([None, *sorted(texts)])]
    distinct = strings.take(order[~repeats].astype(np.int64))
    distinct.check(ascending=True)
    assert distinct.tolist() == sorted(set(texts))
    *places, absent = strings.find(Strings.encode([*texts, "absent"]), order).tolist()
    assert ([texts[at] for at in places], absent) == (texts, -1)


def test_strings_with_ever_longer_prefixes_do_not_overflow_the_stack():
    texts = ["a" * length + "b" for length in range(6000)]
    assert sort_strings(Strings.encode(texts))[0].tolist() == list(range(6000))[::-1]


@given(st.lists(st.integers(-(2**63), 2**63 - 1), min_size=1, unique=True), st.booleans())
def test_integer_ids_are_found(values, ascending):
    absent, *values = sorted(values) if ascending else values
    if values:
        ids = Ids.from_arrays(Ids.of(values).arrays(), len(values))
        assert ids.find(Ids.of([absent, *values])).tolist() == list(range(-1, len(values)))


@pytest.mark.parametrize("kind", [int, str])
def test_many_ids_are_found_and_deleted_even_twice_over(kind):
    draw = random.Random(0)
    ids = list(map(kind, draw.sample(range(9000), 6000)))
    wanted = list(map(kind, draw.choices(range(9000), k=6000)))
    positions = {id: at for at, id in enumerate(ids)}
    assert Ids.of(ids).find(Ids.of(wanted)).tolist() == [positions.get(id, -1) for id in wanted]
    index = ts.Index([""] * len(ids), ids=ids)
    index.delete(ids[:500] * 2)
    assert (len(index), list(index)) == (5500, ids[500:])


gaps = st.sampled_from([1, 2, 65_535, 65_536, 65_537, 131_072, 200_000])
counts = st.sampled_from([1, 2, 254, 255, 256, 70_000, 2**40])


@given(
    st.lists(st.lists(st.tuples(gaps, counts), min_size=1, max_size=6), min_size=1, max_size=5),
    st.booleans(),
    st.data(),
)
def test_wide_gaps_and_large_counts_come_back(terms, weighted, data):
    documents = [(np.cumsum([gap for gap, _ in term]) - 1).astype(np.uint32) for term in terms]
    values = [np.array([count for _, count in term], float) for term in terms]
    lists = Lists.concatenate(
        (
            Lists.encode(np.array([0, len(numbers)]), numbers, each, weighted)
            for numbers, each in zip(documents, values, strict=True)
        ),
        2 * sum(map(len, documents)),
    )
    documents, values = np.concatenate(documents), np.concatenate(values)
    size = int(documents.max()) + 1
    lists.check(len(terms), size)
    with pytest.raises(ValueError, match="malformed"):
        lists.check(len(terms), size - 1)
    deleted = np.zeros(size, bool)
    deleted[data.draw(st.lists(st.sampled_from(documents.tolist())))] = True
    names = list("abcde"[: len(terms)])
    selection = Selection.of_terms([Source(Strings.encode(names), lists, deleted, 7)], names)
    starts, read, read_values = selection.read(0, len(terms))
    live = ~deleted[documents]
    assert starts.tolist() == [live[:end].sum() for end in np.cumsum([0, *map(len, terms)])]
    assert read.tolist() == (documents[live] + 7).tolist()
    assert read_values.tolist() == values[live].tolist()


def arrays_of(index):
    """The arrays of an index of one segment, after checking their structure."""
    (part,) = index.searcher().snapshot.parts
    arrays = Segment.from_bundle(part.segment.bundle).bundle.arrays
    return {name: (array.dtype, array.tobytes()) for name, array in arrays.items()}


@given(st.lists(corpora, max_size=5), st.integers(1, 9), st.integers(1, 3), st.data())
def test_chunks_threads_and_merges_give_the_same_segment(groups, chunk, threads, data):
    documents = ["long " * 300, *(text for group in groups for text in group)]
    gone = data.draw(st.sets(st.sampled_from(range(len(documents))), max_size=len(documents) - 1))
    live = [number for number in range(len(documents)) if number not in gone]
    expected = arrays_of(ts.Index([documents[number] for number in live], ids=live))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(chunks, "CHUNK_DOCUMENTS", chunk)
        patch.setattr(merge, "BLOCK_POSTINGS", chunk)
        index = ts.Index(documents[:1], threads=threads)
        for group in groups:
            index.add(iter(group))
        index.delete(gone)
        index.compact()
    assert arrays_of(index) == expected


def test_merging_renumbers_across_wide_gaps():
    documents = ["rare" if number % 66_000 == 0 else "" for number in range(200_000)]
    index = ts.Index(documents)
    index.delete(range(1, 1000))
    index.compact()
    assert index.search("rare").ids.tolist() == [0, 66_000, 132_000, 198_000]


def test_single_changes_keep_segments_few_and_copying_near_linear(monkeypatch):
    copied, plain_merge, count = [], merge.merge, 1000

    def counting(parts, threads):
        copied.append(sum(map(len, parts)) if len(parts) > 1 or len(parts[0].deleted) else 0)
        return plain_merge(parts, threads)

    monkeypatch.setattr(merge, "merge", counting)
    index, levels = ts.Index(), math.log(count, merge.GROWTH) + 1
    for number in range(count):
        index.add([f"all w{number}"], ids=[str(number)])
        assert len(index.searcher().snapshot.parts) <= (merge.GROWTH - 1) * levels
    assert count < sum(copied) <= count * levels
    copied.clear()
    for number in random.Random(0).sample(range(count), count):
        index.delete([str(number)])
        snapshot = index.searcher().snapshot
        assert snapshot.documents >= (1 - merge.MAX_DELETED_SHARE) * snapshot.span
    assert sum(copied) <= count * levels


def test_tokens_become_exact_counts_on_both_sides_of_a_byte():
    rng, fields = random.Random(1), {"a": 1, "b": 127}
    counts = [
        {(name, term): rng.choice([0, 0, 1, 2, 128, 254, 255]) for name in fields for term in "xyz"}
        for _ in range(60)
    ]
    index = ts.Index(
        [
            {name: [t for t in "zxy" for _ in range(each[name, t])] for name in fields}
            for each in counts
        ],
        fields=fields,
    )
    expected = [[each["a", t] + 127 * each["b", t] for t in "xyz"] for each in counts]
    assert index.matrix("nnn.nnn").weights.toarray().tolist() == expected
    for id, row in enumerate(expected):
        assert index.document_statistics(id)[:3] == (sum(row), np.count_nonzero(row), max(row))


@pytest.mark.parametrize("at", [1, 32_768, 32_769, 69_999])
@pytest.mark.parametrize(
    ("name", "value"), [("gaps", 0), ("gaps", 2), ("counts", 0), ("counts", 255)]
)
def test_damage_is_found_in_every_block_of_a_long_list(at, name, value):
    size = 70_000
    lists = Lists.encode(
        np.array([0, size]), np.arange(size, dtype=np.uint32), np.ones(size), False
    )
    lists.check(1, size)
    lists.arrays[name][at] = value
    with pytest.raises(ValueError, match=r"malformed|large counts"):
        lists.check(1, size)
