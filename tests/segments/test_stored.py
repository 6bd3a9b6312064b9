import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from termspace.errors import CorruptIndexError
from termspace.segments.stored import StoredTexts
from termspace.storage.bundle import Verifying

TEXT = st.builds(
    str.__mul__, st.text('a \0"\\\xfe\xff\ud83d\ude00😀', max_size=5), st.sampled_from([1, 1, 1500])
)
FIELD = TEXT | st.lists(TEXT, max_size=3)
DOCUMENTS = st.lists(FIELD | st.dictionaries(TEXT, FIELD, max_size=2), max_size=10)
PASSAGES = [f"passage {number} about leaves " * 9 for number in range(2000)]


def from_arrays(arrays, size):
    return StoredTexts.from_arrays(Verifying(arrays, None), size)


@given(st.lists(DOCUMENTS, max_size=3), st.integers(0, 99))
def test_documents_come_back_exactly_after_merging(batches, seed):
    random, parts, kept = np.random.default_rng(seed), [], []
    for documents in batches:
        stored, keep = StoredTexts.build(documents), random.random(len(documents)) < 0.7
        assert list(stored) == documents
        parts.append((stored, None if keep.all() else keep))
        kept += [document for document, stays in zip(documents, keep, strict=True) if stays]
    merged = from_arrays(StoredTexts.concatenate(parts).arrays(), len(kept))
    assert list(pickle.loads(pickle.dumps(merged))) == kept


def test_threads_read_short_and_very_long_documents():
    documents = [*PASSAGES, "long " * 3_000_000, *[""] * 600]
    stored = StoredTexts.build(documents)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(stored.__getitem__, range(len(stored)))) == documents


def test_single_adds_do_not_bloat():
    stored = StoredTexts.build([])
    for passage in PASSAGES[:500]:
        stored = StoredTexts.concatenate([(stored, None), (StoredTexts.build([passage]), None)])
    assert list(stored) == PASSAGES[:500]
    assert len(stored.data) < 1.5 * len(StoredTexts.build(PASSAGES[:500]).data)


def test_untouched_blocks_are_not_decoded(monkeypatch):
    stored, decoded, records = StoredTexts.build(PASSAGES), [], StoredTexts._records
    monkeypatch.setattr(StoredTexts, "_records", lambda *at: decoded.append(at[1]) or records(*at))
    merged = StoredTexts.concatenate([(stored, np.arange(2000) != 3)])
    assert set(decoded) <= {0, len(stored.lengths) - 1}
    assert list(merged) == PASSAGES[:3] + PASSAGES[4:]


def test_a_flipped_bit_never_gives_wrong_text():
    arrays, refused = StoredTexts.build(PASSAGES[:5]).arrays(), 0
    for bit in range(8 * len(arrays["data"])):
        data = arrays["data"].copy()
        data[bit // 8] ^= 1 << bit % 8
        try:
            assert from_arrays(arrays | {"data": data}, 5)[2] == PASSAGES[2]
        except CorruptIndexError:
            refused += 1
    assert refused > 7 * len(data)


@pytest.mark.parametrize("recorded", [1, 2**40])
def test_a_huge_claimed_length_allocates_nothing(recorded):
    frame = b"\x28\xb5\x2f\xfd\xc0\x00" + (2**40).to_bytes(8, "little") + b"\x09\x00\x00a"
    tables = np.array([0, len(frame)]), np.array([0, 1]), np.array([recorded])
    stored = StoredTexts(np.frombuffer(frame, np.uint8), *tables)
    tracemalloc.start()
    with pytest.raises(CorruptIndexError, match="block 0"):
        stored[0]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**23


def test_bad_structure_is_refused():
    arrays = StoredTexts.build(PASSAGES).arrays()
    for name, array in arrays.items():
        for damaged in (array[:-1], array.astype(float)):
            with pytest.raises(ValueError):
                from_arrays(arrays | {name: damaged}, len(PASSAGES))
