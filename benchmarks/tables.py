"""Rows as Markdown tables."""

from collections.abc import Iterable, Sequence
from statistics import median

from benchmarks.results import Result, Row, by_job, mean_ratios, spread

SHOWN_PEERS = 2


def figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 99.95 else f"{value:.3g}"


def measured(runs: Sequence[float]) -> str:
    """The median, and in brackets the spread."""
    return figure(median(runs)) + (f" ({spread(runs):.0%})" if len(runs) > 1 else "")


def times(ratios: Iterable[float]) -> str:
    return " / ".join(f"{figure(ratio)}×" for ratio in ratios)


def markdown(heads: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    lines = [heads, ["---"] * len(heads), *lines]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def cells(row: Row) -> dict[str, str]:
    """By column. Of a contest's peers only the best are shown: the results file has them all."""
    peers = row.ranked_peers[: SHOWN_PEERS if row.compared else None]
    found = {
        "": row.input,
        "Unit": row.unit,
        **{name: measured(runs) for name, runs in row.ours.items()},
        "Peers": "; ".join(f"{name} {measured(row.peers[name])}" for name in peers),
        "Lead": times(row.leads.values()),
        "Note": row.note,
    }
    return {column: cell for column, cell in found.items() if cell}


def table(rows: Sequence[Row]) -> str:
    lines = list(map(cells, rows))
    if len(rows) > 1 and (means := mean_ratios(rows)):
        each = {name: figure(mean) for name, mean in means.items()}
        shown = {"Lead": times(means.values())} if rows[0].leads else each
        lines.append({"": "Geometric mean", **shown})
    heads = list(dict.fromkeys(column for line in lines for column in line))
    return markdown(heads, ([line.get(column, "") for column in heads] for line in lines))


def tables(result: Result) -> str:
    jobs = by_job(result.rows).items()
    return "\n\n".join(f"**{job}** ({result.corpus})\n\n{table(rows)}" for job, rows in jobs)
