import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import termspace as ts
from termspace.analysis import characters
from termspace.analysis.rules import REVISION, RULES

# Marks of several classes, and characters that decompose or fold to marks, or from them.
TRICKY = "aiİéᾳ한\u0301\u0316\u0307\u0344\u0345\u0f73\u0f71\uff9e\u034f\u05b0\u1161"


@given(st.text(TRICKY, max_size=30))
def test_folding_in_pieces_changes_no_term(word):
    whole = characters.fold(word, RULES[REVISION])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(characters, "_SORTED_AT_ONCE", 3)
        assert characters.fold(word, RULES[REVISION]) == whole


@pytest.mark.parametrize(
    "marks",
    [
        "\u0301\u0316",
        "\u0f73",
        "\u0301\uff9e",
        "\u0301\u034f\u0316",
        "\u0344\u0316",
        "\u0301\u0640\u0316",
    ],
)
@pytest.mark.parametrize("settings", [{}, {"fold_accents": True}, {"tokenizer": str.split}])
def test_unicodedata_never_sorts_a_long_run_of_marks(monkeypatch, marks, settings):
    normalize = unicodedata.normalize

    def watched(form, text):
        classes = [unicodedata.combining(each) for one in text for each in normalize("NFKD", one)]
        assert sum(left > right > 0 for left, right in pairwise(classes)) < 200
        return normalize(form, text)

    monkeypatch.setattr(unicodedata, "normalize", watched)
    word = "a" + marks * 1000
    index = ts.Index(["b", f"b {word}"], analyzer=ts.Analyzer(**settings), store=True)
    (hit,) = index.search(word)
    assert hit.id == 1 and hit.snippet().matches
