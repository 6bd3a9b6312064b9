"""The harness's own arithmetic: a wrong ratio or a lax check would misreport everything."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks import corpus, exhaustive, report, results, suites
from benchmarks.compare import compare
from benchmarks.context import Context
from benchmarks.results import Result, Row
from benchmarks.timing import race

MACHINE = dict.fromkeys(["cpu", "cores", "memory_gb", "system", "python", "date"]) | {
    "versions": {}
}


def result(*rows, suite="search", **run):
    run = {"documents": 9, "inputs": ["texts"], "complete": True, **run}
    return Result(suite, "corpus", run, MACHINE, list(rows))


def rate(input, ours, peer=10):
    return Row("job", input, "queries/s", {"BM25": ours}, {"peer": [peer]})


def test_leads_are_medians_over_the_best_peer_in_either_direction():
    rates = Row("job", "a", "queries/s", {"BM25": [1, 80, 90]}, {"slow": [5], "fast": [10]})
    times = Row("job", "b", "s", {"BM25": [4]}, {"slow": [9], "fast": [2]})
    assert (rates.leads, times.leads) == ({"BM25": 8}, {"BM25": 0.5})
    assert "| job | 2× | 2 rows, from 0.5× to 8× |" in report.headlines({"job": [rates, times]})


def test_losses_name_the_worst_row_and_count_only_contests():
    no_contest = replace(rate("no contest", [0.1]), compared=False)
    text = report.losses(
        {"job": [rate("won", [30]), rate("close", [9]), rate("far", [1]), no_contest]}
    )
    assert "ahead in 2 of the 3 rows" in text
    assert "| job | 2 of 3 | 0.1× | far | peer |" in text


@pytest.mark.parametrize(
    ("after", "worse"), [([79, 80, 81], 1), ([94, 95, 96], 0), ([60, 80, 99], 0), ([150] * 3, 0)]
)
def test_a_figure_is_worse_only_beyond_its_spread(after, worse):
    assert compare([result(rate("a", [95, 100, 105]))], [result(rate("a", after))])[1] == worse


def test_results_of_other_inputs_are_not_compared():
    with pytest.raises(ValueError, match="other texts"):
        compare([result(rate("a", [1]))], [result(rate("a", [1]), inputs=["others"])])


def test_the_best_peer_gets_every_run_though_its_first_was_slow(monkeypatch):
    monkeypatch.setattr("benchmarks.timing.QUICK_SECONDS", 0)
    peers = {"lucky": iter([1, 9, 9]).__next__, "best": iter([3, 2, 2]).__next__, "far": lambda: 50}
    _, theirs = race({}, peers, 3, float)
    assert theirs == {"lucky": [1, 9, 9], "best": [3, 2, 2], "far": [50]}


def test_a_choice_is_kept_for_its_question_until_retuning(tmp_path):
    context = Context(tmp_path, tmp_path)
    assert context.remembered("cell", lambda: ["first"]) == ["first"]
    assert context.remembered("cell", lambda: ["second"]) == ["first"]
    assert context.remembered("other", lambda: ["second"]) == ["second"]
    assert replace(context, retune=True).remembered("cell", lambda: ["third"]) == ["third"]


def test_only_a_whole_run_replaces_the_published_figures(tmp_path):
    page, stale = tmp_path / "docs/benchmarks.md", tmp_path / "benchmarks/results/stale.json"
    for path in (page, stale):
        path.parent.mkdir(parents=True)
        path.write_text("title\n<!-- figures -->\nstale\n<!-- /figures -->\nmethod\n")
    found = [result(rate("a", [30]), suite=name) for name in suites.usual()]
    for partial in (found[1:], [result(complete=False), *found]):
        with pytest.raises(ValueError, match="the page needs"):
            report.publish(partial, tmp_path)
    assert "stale" in page.read_text() and stale.exists()

    report.publish(found, tmp_path)
    text = page.read_text()
    assert text.startswith("title") and text.endswith("method\n")
    assert "3×" in text and "stale" not in text
    assert results.read(stale.parent) == found

    result(rate("a", [30]), suite="scale", complete=False).write(stale.parent)
    report.publish(found, tmp_path)
    assert "scale" in {each.suite for each in results.read(stale.parent)}


def test_samples_share_no_query_even_without_stop_words():
    queries = [f"{start}word{n}" for n in range(60) for start in ("", "the ")] + ["of the", ""]
    stopped = corpus.workload("log", queries, 1000).stopped()
    assert len(stopped.timed) == 20
    assert len({*stopped.timed, *stopped.others}) == 60


@pytest.mark.parametrize(
    ("ids", "scores", "exact"),
    [
        ([1, 0], [3, 2], True),
        ([1, 2], [3, 2], True),
        ([0, 1], [2, 3], False),
        ([1, 3], [3, 2], False),
        ([1, 3], [3, 1], False),
        ([1], [3], False),
    ],
)
def test_the_check_accepts_ties_and_nothing_else(ids, scores, exact):
    truth = np.array([2, 3, 2, 1, -np.inf])
    assert exhaustive.is_exact(np.array(ids), np.array(scores), truth, k=2) == exact
