"""Two sets of results, row by row."""

from collections.abc import Sequence
from statistics import geometric_mean, median

from benchmarks.results import Result, Row
from benchmarks.tables import markdown, measured, times


def beyond_spread(before: Sequence[float], after: Sequence[float]) -> bool:
    """Whether the median moved by more than either side's runs differ among themselves."""
    widest = max(max(runs) - min(runs) for runs in (before, after))
    return abs(median(after) - median(before)) > widest


def _figures(results: Sequence[Result]) -> dict[tuple[str, ...], Row]:
    return {
        (result.corpus, row.job, row.input, name): row
        for result in results
        for row in result.rows
        for name in row.ours
    }


def compare(before: Sequence[Result], after: Sequence[Result]) -> tuple[str, int]:
    """The comparison as Markdown, and how many figures got worse beyond their spread."""
    inputs = {(result.suite, result.corpus): result.run["inputs"] for result in before}
    for result in after:
        if inputs.get((result.suite, result.corpus)) not in (None, result.run["inputs"]):
            raise ValueError(f"{result.suite} ran on other texts or queries for {result.corpus}")
    old, new = _figures(before), _figures(after)
    shared = [key for key in new if key in old]
    if not shared:
        raise ValueError("the results have no row in common")
    gains: dict[tuple[str, ...], list[float]] = {}
    worse = []
    for key in shared:
        corpus, job, _, name = key
        was, now = old[key], new[key]
        runs = was.ours[name], now.ours[name]
        if not (gain := now.gain(*reversed(runs))):
            continue
        gains.setdefault((corpus, job, name), []).append(gain)
        if gain < 1 and beyond_spread(*runs):
            # A lead that held while the figure fell points to the machine, not the code.
            leads = " to ".join(times([row.leads[name]]) for row in (was, now) if row.leads)
            figures = " to ".join(map(measured, runs))
            worse.append((gain, [*key, times([gain]), f"{figures} {now.unit}", leads]))
    means = (
        [*key, times([geometric_mean(each)]), times([min(each)])] for key, each in gains.items()
    )
    parts = [
        "After over before; above 1 is better.",
        markdown(["Corpus", "Table", "Ours", "Geometric mean", "Lowest"], means),
        f"{len(worse)} of {len(shared)} figures got worse beyond their spread. "
        f"{len(old) - len(shared)} are only before, and {len(new) - len(shared)} only after.",
    ]
    if worse:
        heads = ["Corpus", "Table", "Row", "Ours", "Change", "Figure", "Lead"]
        parts.append(markdown(heads, (line for _, line in sorted(worse))))
    return "\n\n".join(parts), len(worse)
