import math

import pytest

import termspace as ts


def test_keywords_are_the_heaviest_terms_and_ties_go_by_spelling():
    index = ts.Index(["the tart pie pie apple", "the sky", ""])
    tf = 1 + math.log(2)
    keywords = index.keywords(0, 2, weighting="ltn.nnn")
    assert keywords == pytest.approx({"pie": tf * math.log(3), "apple": math.log(3)})
    assert list(index.keywords(0)) == ["pie", "apple", "tart", "the"]
    assert index.keywords(2) == index.keywords(0, 0) == {}
    with pytest.raises(ts.UnknownIdError, match="7"):
        index.keywords(7)
