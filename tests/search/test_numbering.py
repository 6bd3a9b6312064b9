import pytest
from hypothesis import given
from hypothesis import strategies as st

import termspace as ts


@given(st.lists(st.text("aé北", max_size=3), min_size=2, unique=True), st.booleans(), st.data())
def test_numbers_stand_for_the_documents_of_any_segments(names, as_integers, data):
    ids = [7 * n for n in range(len(names))] if as_integers else names
    texts = {id: "leaf" + " bud" * n for n, id in enumerate(ids)}
    index = ts.Index([texts[id] for id in ids[:-1]], ids=ids[:-1], store=True)
    index.add([texts[ids[-1]]], ids=ids[-1:])
    index.delete([gone := data.draw(st.sampled_from(ids))])
    numbering, hits = index.searcher().numbering, index.search("leaf", len(ids))
    found = hits.ids.tolist()
    assert index.searcher().id_type is type(gone)
    assert sorted(hits.numbers) == numbering.live.tolist()
    assert numbering.find([*found, gone]).tolist() == [*hits.numbers, -1]
    assert numbering.ids(hits.numbers).tolist() == found
    assert numbering.encoded_ids(hits.numbers).tolist() == found
    assert numbering.texts(hits.numbers) == [texts[id] for id in found]
    lengths = [len(texts[id].split()) for id in found]
    assert numbering.statistic("length", hits.numbers).tolist() == lengths


def test_wrong_numbers_are_refused():
    index = ts.Index(["leaf"] * 9, store=True)
    index.delete([4])
    numbering = index.searcher().numbering
    for wrong in ([-1], [9], [2**32], [4]):
        with pytest.raises(IndexError):
            numbering.texts(wrong)
    with pytest.raises(TypeError, match="integers"):
        numbering.ids([0.5])
    with pytest.raises(ValueError, match="one of"):
        numbering.statistic("colour", [0])
