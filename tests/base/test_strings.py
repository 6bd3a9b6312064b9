"""String arrays and ids, against plain Python."""

import random
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import termspace as ts
from termspace._base._sorting import sort_strings
from termspace._base._strings import Strings
from termspace.segments.ids import Ids

PIECES = ["", "\0", "a", "b", "abcdefg", "abcdefgh", "\x7f", "é", "\ud800", "\uffff", "😀"]


@given(
    st.integers(0, 400) | st.just(2500),
    st.integers(1, len(PIECES)),
    st.sampled_from(["", "p" * 50]),
    st.integers(),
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
