import pytest

import termspace as ts
from termspace.evaluation import length_bias


@pytest.fixture
def arguments():
    index = ts.Index(["gone", "a", "b c", "a a x y z", "b b x y z w"])
    index.delete([0])
    return index, {1: "a", 2: "b"}, {1: {3: 1, 1: 0}, 2: {4: 1}}


def test_shares_by_bucket(arguments):
    result = length_bias(*arguments, ["bnc.nnn", "nnn.nnn"], buckets=2)
    assert result.lengths.tolist() == [1.5, 5.5]
    assert result.relevant.tolist() == [0, 1]
    assert [shares.tolist() for shares in result.retrieved.values()] == [[1, 0], [0, 1]]
    assert list(result.gaps.values()) == [1, 0]
    assert list(length_bias(*arguments, "bnc.nnn", buckets=2, k=2).gaps.values()) == [0.5]


def test_documents_of_one_length_share_a_bucket():
    index = ts.Index(["a", "b", "c", "a b"])
    result = length_bias(index, {1: "zebra"}, {1: {0: 1}}, buckets=10**12)
    assert result.documents.tolist() == [3, 1]


def test_the_picture_holds_the_tables_figures(arguments, tmp_path):
    result = length_bias(*arguments)
    lines = result.plot(tmp_path / "bias.png").axes[0].lines
    expected = [result.relevant, *result.retrieved.values()]
    assert [line.get_ydata().tolist() for line in lines] == [each.tolist() for each in expected]
    assert (tmp_path / "bias.png").read_bytes().startswith(b"\x89PNG")
