"""A chart of leads under BM25: a line for each table, and a dot for each of its rows."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import geometric_mean

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from benchmarks.results import Row
from benchmarks.tables import times

WIN, LOSS, INK = "#2a6fb0", "#c8402f", "#222222"


def draw(tables: Mapping[str, Sequence[Row]], path: Path) -> None:
    jobs = {
        job: [row.leads["BM25"] for row in rows] for job, rows in tables.items() if rows[0].leads
    }
    figure = Figure(figsize=(9, 1.2 + 0.3 * len(jobs)), layout="constrained")
    axes = figure.subplots()
    for line, ratios in enumerate(jobs.values()):
        colours = [WIN if ratio >= 1 else LOSS for ratio in ratios]
        axes.scatter(ratios, [line] * len(ratios), s=28, c=colours, alpha=0.55, linewidths=0)
        mean = geometric_mean(ratios)
        axes.scatter(mean, line, s=150, c=INK, marker="|")
        axes.text(1.01, line, times([mean]), transform=axes.get_yaxis_transform(), va="center")
    axes.axvline(1, color=INK, linewidth=0.8)
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set_yticks(range(len(jobs)), list(jobs))
    axes.set_ylim(len(jobs) - 0.4, -0.6)
    axes.set_xlabel("Lead over the fastest peer, BM25 (dot: one workload; bar: geometric mean)")
    axes.grid(color="#e6e6e6")
    axes.set_axisbelow(True)
    axes.spines[["top", "right", "left"]].set_visible(False)
    figure.savefig(path, dpi=110)
