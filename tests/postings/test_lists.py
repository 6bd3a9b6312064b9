"""Every kind of list, and the dictionary, give back what was written."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termspace._base._strings import Strings
from termspace.errors import CorruptIndexError
from termspace.postings._dictionary import encode_dictionary
from termspace.postings._lists import PADDING, Lists
from termspace.postings._live import LiveLists
from termspace.postings._selection import Selection
from termspace.postings._writer import encode_lists
from termspace.storage.bundle import Verifying

NO_NUMBERS = np.empty(0, np.uint32)


def written(names, documents, values, span, weighted=False):
    df = np.array(list(map(len, documents)))
    documents, values = np.concatenate(documents).astype(np.uint32), np.concatenate(values)
    starts = np.append(0, df.cumsum())
    data, sizes = encode_lists(starts, documents, values, values.astype("f4"), span, weighted)
    arrays = encode_dictionary(Strings.encode(names), df, sizes)
    arrays["data"] = np.append(data, np.frombuffer(PADDING, np.uint8))
    return arrays, lambda: Lists(Verifying(arrays, None), len(names), len(values), span, weighted)


def some_documents(random, span, share):
    """In runs, so that blocks range from empty to full, and with both ends of the segment."""
    firsts = random.integers(span, size=max(1, int(span * share / 4)))
    runs = (firsts[:, None] + np.arange(20))[random.random((len(firsts), 20)) ** 3 < 0.008]
    return np.unique(np.append(runs % span, [0, span - 1]))


@settings(max_examples=60)
@given(
    span=st.sampled_from([1, 17, 1000, 65_536, 65_537, 200_001, 1 << 20]),
    weighted=st.booleans(),
    largest=st.sampled_from([2, 17, 300, 2**40]),
    deleted_share=st.sampled_from([0, 0.0001, 0.2]),
    seed=st.integers(0, 1000),
)
def test_postings_come_back(span, weighted, largest, deleted_share, seed):
    random, names = np.random.default_rng(seed), list("abcdefg")
    documents = [some_documents(random, span, share) for share in (0, 4e-5, 2e-3, 0.03, 0.1, 3)]
    documents.append(np.arange(span))
    values = [np.floor(largest ** random.random(len(each)) ** 4) for each in documents]
    values = [each.astype("f4").astype("f8") for each in values] if weighted else values
    lists = written(names, documents, values, span, weighted)[1]()
    is_deleted = random.random(span) < deleted_share
    live = [LiveLists(lists, np.flatnonzero(is_deleted).astype(np.uint32))]
    expected = np.concatenate(documents)
    kept = ~is_deleted[expected]
    for selection in (
        Selection.of_terms(live, [7], names),
        Selection.of_slots(live, [7], [np.arange(7)], 7),
    ):
        starts, read, read_values = selection.read(0, 7)
        assert np.diff(starts).tolist() == [np.sum(~is_deleted[each]) for each in documents]
        assert np.array_equal(read, expected[kept] + 7)
        assert np.array_equal(read_values, np.concatenate(values)[kept])


pieces = st.sampled_from(["", "\0", "a", "b", "abcdefgh", "p" * 20, "é", "\ud800", "😀"])
terms = st.lists(pieces, max_size=4).map("".join)


@given(st.sets(terms, min_size=1, max_size=200), st.sets(terms))
def test_terms_are_found_and_no_others(held, others):
    names = sorted(held, key=lambda name: name.encode("utf-8", "surrogatepass"))
    documents = [np.arange(number + 1) for number in range(len(names))]
    lists = written(names, documents, [np.ones(len(each)) for each in documents], 5000)[1]()
    assert (lists.terms.tolist(), lists.df.tolist()) == (names, list(map(len, documents)))
    asked = [*names, *others]
    found = np.diff(Selection.of_terms([LiveLists(lists, NO_NUMBERS)], [0], asked).starts)
    assert found.tolist() == [names.index(name) + 1 if name in held else 0 for name in asked]


@pytest.mark.parametrize("df", [40, 300, 2000, 30_000])
def test_no_forged_byte_gives_documents_that_are_out_of_order_or_range(df):
    random, span = np.random.default_rng(df), 70_001
    documents = np.sort(random.choice(span, df, replace=False))
    arrays, opened = written(["a"], [documents], [random.integers(1, 18, df) * 1.0], span)
    refused = 0
    for at in random.integers(len(arrays["data"]) - len(PADDING), size=400):
        arrays["data"][at] ^= (flip := int(random.integers(1, 256)))
        try:
            read = Selection.of_terms([LiveLists(opened(), NO_NUMBERS)], [0], ["a"]).read(0, 1)[1]
            assert (np.diff(read.astype(int)) > 0).all() and read[-1] < span
        except CorruptIndexError:
            refused += 1
        arrays["data"][at] ^= flip
    assert refused > 50
