"""A saved analyzer keeps its terms. revision-1.json was recorded from termspace 0.1.0."""

import json
import pickle
from itertools import pairwise
from pathlib import Path

import pytest

import termspace as ts
from termspace.analysis import Analyzer

RECORDED = json.loads((Path(__file__).parent / "revision-1.json").read_bytes())


@pytest.mark.filterwarnings("ignore:PyStemmer")  # the probes' stems vary; those of the text do not
@pytest.mark.parametrize("case", RECORDED["cases"])
def test_revision_1_gives_its_recorded_terms(case):
    tokenizer = str.split if case["description"]["tokenizer"] else None
    restored = Analyzer.restore(case["description"], tokenizer)
    assert json.loads(json.dumps(restored.describe())) == case["description"]
    for analyzer in (restored, pickle.loads(pickle.dumps(restored))):
        for text, terms in zip(RECORDED["texts"], case["terms"], strict=True):
            assert "|".join(analyzer(text)) == terms
            reader = analyzer.reader()
            data, offsets = reader.vocabulary(reader.read([text])[0].astype("int64"))
            read = [data[start:end].tobytes().decode() for start, end in pairwise(offsets)]
            assert sorted(read) == sorted(terms.split("|"))
    assert restored != restored.upgraded() and "revision 1" in repr(restored)


def test_an_old_index_takes_adds_under_its_own_rules(tmp_path):
    old = Analyzer.restore(RECORDED["cases"][0]["description"])
    assert old.upgraded() == Analyzer()
    ts.Index(["C#"], analyzer=old).save(tmp_path)
    index = ts.Index.open(tmp_path)
    index.add(["C++"])
    index.save()
    assert len(ts.Index.open(tmp_path).search("c")) == 2


def test_the_newest_revision_has_not_changed():
    """If this fails, the terms have changed: add a revision to rules.py."""
    description = Analyzer().describe()
    assert (description["revision"], description["digest"]) == (2, "0a170e8fe3cdbd58")


def test_drift_warns_each_time_but_locks_nobody_out():
    drifted = RECORDED["cases"][0]["description"] | {"digest": "0"}
    with pytest.warns(UserWarning, match="rebuild the index"):
        assert Analyzer.restore(drifted).describe()["digest"] == "0"
