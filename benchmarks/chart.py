"""One chart of every contest: a line for each job, and a dot for each of its ratios."""

from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from benchmarks.report import figure as number
from benchmarks.results import Row, by_job

WIN, LOSS, INK = "#2a6fb0", "#c8402f", "#222222"


def draw(rows: Sequence[Row], path: Path) -> None:
    jobs = {
        job: [ratio for row in group for ratio in row.ratios.values()]
        for job, group in by_job([row for row in rows if row.peers and row.ratios]).items()
    }
    figure = Figure(figsize=(9, 1.2 + 0.3 * len(jobs)), layout="constrained")
    axes = figure.subplots()
    for line, ratios in enumerate(jobs.values()):
        colours = [WIN if ratio >= 1 else LOSS for ratio in ratios]
        axes.scatter(ratios, [line] * len(ratios), s=28, c=colours, alpha=0.55, linewidths=0)
        mean = geometric_mean(ratios)
        axes.scatter(mean, line, s=150, c=INK, marker="|")
        axes.text(1.01, line, f"{number(mean)}×", transform=axes.get_yaxis_transform(), va="center")
    axes.axvline(1, color=INK, linewidth=0.8)
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(LogLocator())
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set_yticks(range(len(jobs)), list(jobs))
    axes.set_ylim(len(jobs) - 0.4, -0.6)
    axes.set_xlabel("Lead over the best peer (dot: one input; bar: geometric mean)")
    axes.grid(color="#e6e6e6")
    axes.set_axisbelow(True)
    axes.spines[["top", "right", "left"]].set_visible(False)
    figure.savefig(path, dpi=110)
