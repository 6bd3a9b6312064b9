import pytest

import termspace as ts
from termspace.evaluation import evaluate, grid, tune


def test_grids():
    expected = [ts.BM25(k1, b) for k1 in (0.9, 1.2) for b in (0.1, 0.2, 0.3)]
    assert grid("bm25:k1=0.9/1.2,b=0.1:0.3:0.1") == expected
    assert grid(ts.BM25(), k1=[0.9, 1.2], b=(0.1, 0.2, 0.3)) == expected
    assert grid("dirichlet") == [ts.Dirichlet()]


@pytest.mark.parametrize(
    "values", ["0:1", "1:0:0.1", "0:1:0", "0:nan:1", "0:inf:1", "a:b:c", "0:1:1e-9", "0:1:1e-99"]
)
def test_bad_ranges(values):
    with pytest.raises(ValueError, match="start:stop:step"):
        grid(f"bm25:b={values}")


def test_a_huge_grid_is_refused():
    with pytest.raises(ValueError, match="100,000 points"):
        grid("bm25:b=0:1:0.001,k1=0:1:0.001")


def test_the_figure_is_held_out_and_not_the_training_optimum():
    """Each of two queries favours the weighting that fails the other."""
    index = ts.Index(["a a x x x x x x", "a", "b b y y y y y y", "b"], weighting="nnn.nnn")
    judgments = {"a": {0: 1}, "b": {3: 1}}
    result = tune(index, {"a": "a", "b": "b"}, judgments, ["nnn.nnn", "nnc.nnn"], folds=2)
    assert list(result.means.values()) == [0.75, 0.75]
    assert (result.cross_validated, result.untuned) == (0.5, 0.75)
    assert "did not beat" in str(result)


def test_leaving_one_out(dataset):
    models = grid("bm25:b=0:1:0.25")
    result = tune(*dataset, models, measure="nDCG@10", folds=30)
    rows = evaluate(*dataset, models, measures="nDCG@10").per_query["nDCG@10"]
    expected = [max(rows, key=lambda row: row.sum() - row[q])[q] for q in range(30)]
    assert result.held_out == pytest.approx(expected)
    assert result.means[result.best] == pytest.approx(max(row.mean() for row in rows))
    assert dataset.index.weighting == result.baseline == ts.BM25()


def test_the_default_search_spans_the_models(dataset):
    kinds = {type(model) for model in tune(*dataset).means}
    assert kinds == {ts.Smart, ts.BM25, ts.Pivoted, ts.Dirichlet}
    with pytest.raises(ValueError, match="31 folds need at least 31 judged queries, not 30"):
        tune(*dataset, folds=31)
