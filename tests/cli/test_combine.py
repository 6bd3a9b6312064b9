import termspace as ts


def test_indexes_are_saved_as_one_even_over_one_of_them(run):
    ts.Index(["red apple", "pear"]).save("a.idx")
    ts.Index(["red sky"]).save("b.idx")
    assert "id 0 is in both" in run("combine", "a.idx", "b.idx", "-o", "a.idx").error
    line = ["combine", "a.idx", "b.idx", "-o", "a.idx", "--renumber"]
    assert "a.idx: an index is already there; pass --overwrite" in run(*line).error
    assert run(*line, "--overwrite").status == 0
    expected = ts.Index(["red apple", "pear", "red sky"]).search("red sky")
    assert ts.Index.open("a.idx").search("red sky") == expected
