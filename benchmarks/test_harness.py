"""The harness's own arithmetic: a wrong ratio or a lax check would misreport everything."""

import numpy as np
import pytest

from benchmarks import corpus, exhaustive, report, results
from benchmarks.results import Row


def test_ratios_are_to_the_best_peer_in_either_direction():
    rates = Row("job", "a", 80, {"slow": 5, "fast": 10})
    times = Row("job", "b", 4, {"slow": 9, "fast": 2}, "s", higher_is_better=False)
    assert (rates.ratios, times.ratios) == ({"termspace": 8}, {"termspace": 0.5})
    assert results.mean_ratios([rates, times]) == {"termspace": pytest.approx(2)}
    assert "| b (s) | 4 | 9 | 2 | **0.5× (loss)** |" in report.tables([rates, times])


def test_losses_are_listed_worst_first_and_only_for_contests():
    rows = [
        Row("job", "won", 9, {"peer": 3}),
        Row("job", "close", {"BM25": 20, "default": 9}, {"peer": 10}),
        Row("job", "far", 1, {"peer": 10}),
        Row("job", "no contest", 1, {"peer": 10}, compared=False),
        Row("job", "a share", 0.5, unit=results.TIMES),
    ]
    assert report.losses({"search": rows}).splitlines() == [
        "A peer is ahead in 2 of the 3 rows that are contests.",
        "",
        "- **0.1×** [search](#search): job: far",
        "- **0.9×** [search](#search): job: close",
    ]


def test_a_section_has_its_method_above_its_table():
    text = report.section("reference", [Row("job", "a", 1)])
    assert text.index("## Reference") < text.index("20 queries") < text.index("**job**")


def test_filling_a_region_keeps_the_rest_of_the_page():
    page = report.fill("intro\n", "joins", "old") + "after\n"
    assert report.fill(page, "joins", r"\1") == page.replace("old", r"\1")


def test_samples_share_no_query_even_without_stop_words():
    queries = [f"{start}word{n}" for n in range(50) for start in ("", "the ")] + ["of the", ""]
    for workload in corpus.workloads("log", queries, words=1000):
        assert len(workload.warm) == len(workload.timed) == 25
        assert len({*workload.warm, *workload.timed}) == 50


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
