import math

import numpy as np
import pytest
from scipy import sparse

import termspace as ts
from termspace.indexing import chunks


def random_dense(seed, rows=60, columns=25):
    """Eighths, whose products and sums float32 holds exactly."""
    random = np.random.default_rng(seed)
    return random.integers(1, 4000, (rows, columns)) / 8 * (random.random((rows, columns)) < 0.2)


def assert_dot_products(index, dense, ids=None):
    ids = np.arange(len(dense)) if ids is None else np.array(ids)
    for query in np.ceil(random_dense(9, 8, dense.shape[1]) / 100):
        scores = dense @ query
        best = [at for at in np.argsort(-scores, kind="stable")[:7] if scores[at]]
        hits = index.search({column: weight for column, weight in enumerate(query) if weight}, 7)
        assert hits == list(zip(ids[best], scores[best], strict=True))


def read_only(dense):
    matrix = sparse.csr_array(dense)
    for array in (matrix.data, matrix.indices, matrix.indptr):
        array.flags.writeable = False
    return matrix


def untidy(dense):
    """Int64 indices, backwards, with every entry split in two and every zero stored."""
    rows, width = dense.shape
    data = np.tile(dense[:, ::-1] / 2, 2).ravel()
    matrix = sparse.csr_array(dense.shape)
    matrix.data, matrix.indices = data, np.tile(np.arange(width)[::-1], 2 * rows)
    matrix.indptr = np.arange(rows + 1) * 2 * width
    return matrix


def mappings(dense):
    return ({(str, int)[at % 2](c): w for c, w in enumerate(row)} for at, row in enumerate(dense))


FORMS = [sparse.csr_matrix, sparse.csc_array, sparse.coo_matrix, sparse.dok_array]


@pytest.mark.parametrize("form", [*FORMS, read_only, untidy, mappings])
def test_search_is_the_dot_product(form, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_DOCUMENTS", 16)
    dense = random_dense(0)
    assert_dot_products(ts.Index.from_vectors(form(dense)), dense)


def test_the_users_matrix_is_left_alone():
    matrix = untidy(random_dense(1))
    ts.Index.from_vectors(matrix)
    assert np.array_equal(matrix.indices, untidy(random_dense(1)).indices)


def test_changes_and_saving(tmp_path):
    dense = random_dense(2)
    dense[:3] = 0
    index = ts.Index.from_vectors([{}, {}, {4: 0}], ids=range(3))
    index.add(sparse.csr_array(dense[3:20]), ids=range(3, 20))
    index.add(mappings(dense[20:30]), ids=range(20, 30))
    index.save(tmp_path / "index")
    index = ts.Index.open(tmp_path / "index")
    index.upsert(sparse.csr_matrix(dense[30:40]), ids=range(25, 35))
    index.add_vectors(sparse.coo_array(dense[40:]), ids=range(34, 54), upsert=True)
    index.delete([7, 8])
    rows = [*range(7), *range(9, 25), *range(30, 39), *range(40, 60)]
    assert_dot_products(index, dense[rows], list(index))
    index.compact()
    index.save()
    assert_dot_products(ts.Index.open(tmp_path / "index"), dense[rows], list(index))


def test_named_columns_go_in_and_come_out():
    index = ts.Index.from_vectors(sparse.csr_array([[0, 2, 1]]), terms=["c", "b", "é"], ids=["x"])
    index.add_vectors(sparse.csr_array([[0.5]]), terms=np.array(["b"]), ids=["y"])
    weights, terms, ids = index.matrix()
    assert (weights.toarray().tolist(), terms) == ([[2, 1], [0.5, 0]], ["b", "é"])
    assert ids.tolist() == ["x", "y"]
    assert index.keywords("x") == {"b": 2, "é": 1}


def test_a_very_wide_matrix_costs_only_its_entries():
    matrix = sparse.csr_array(([2.0], [2**40 - 1], [0, 0, 1]), shape=(2, 2**40))
    assert ts.Index.from_vectors(matrix).search({2**40 - 1: 3}) == [(1, 6)]


@pytest.mark.parametrize("shape", [(0, 3), (2, 0), (2, 3)])
def test_a_matrix_without_entries(shape):
    index = ts.Index.from_vectors(sparse.csr_array(shape))
    assert (len(index), index.search({0: 1})) == (shape[0], [])


@pytest.mark.parametrize("weight", [math.nan, math.inf, -1.0, 1e39])
def test_a_bad_weight_is_named(weight, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_DOCUMENTS", 2)
    dense = np.array([[1, 0], [0, 0], [0, 0], [0, weight]])
    for vectors in (sparse.csr_array(dense), mappings(dense)):
        with pytest.raises(ValueError, match="vector 3 weighs '1' by"):
            ts.Index.from_vectors(vectors)


@pytest.mark.parametrize(
    ("vector", "error", "message"),
    [
        ("text", TypeError, "vector 1 is str"),
        ({"a": "1.5"}, TypeError, "vector 1 weighs 'a' by '1.5'"),
        ({"a": None}, TypeError, "vector 1 weighs 'a' by None"),
        ({"a": 10**400}, ValueError, "vector 1 weighs 'a'"),
        ({b"a": 1}, TypeError, "vector 1 has the term b'a'"),
        ({7: 1, "7": 2}, ValueError, "vector 1 has the term 7 both"),
    ],
)
def test_a_bad_vector_is_named_and_nothing_is_added(vector, error, message):
    index = ts.Index.from_vectors([])
    with pytest.raises(error, match=message):
        index.add([{"a": 1}, vector])
    assert len(index) == 0


@pytest.mark.parametrize(
    ("terms", "message"), [(["a"], "2 columns"), (["a", "a"], "several"), (["a", 1], "column 1")]
)
def test_bad_names_of_columns(terms, message):
    with pytest.raises((TypeError, ValueError), match=message):
        ts.Index.from_vectors(sparse.csr_array((1, 2)), terms=terms)


def test_a_column_out_of_range_is_refused():
    matrix = sparse.csr_array([[1.0, 2.0]])
    matrix.indices[1] = 99
    with pytest.raises(ValueError, match="< 2"):
        ts.Index.from_vectors(matrix)


def test_an_index_of_texts_takes_no_vectors():
    with pytest.raises(TypeError, match="from_vectors"):
        ts.Index().add_vectors([{"a": 1}])


def test_add_and_upsert_take_a_matrix():
    rows = sparse.csr_array(np.array([[1.0, 0.0], [2.0, 3.0]]))
    index = ts.Index.from_vectors([])
    index.add(rows, ids=["a", "b"])
    index.upsert(rows, ids=["c", "a"])
    assert list(index.search({"0": 1.0, "1": 1.0})) == [("b", 5.0), ("a", 5.0), ("c", 1.0)]
