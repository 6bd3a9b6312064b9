"""Rows of figures, their ratios, and the JSON files that hold them."""

import json
import os
import platform
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import date
from importlib.metadata import distributions
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any, NamedTuple

import cpuinfo
import psutil

import termspace

AS_FAST, AS_MUCH = "times as fast", "times as much"  # the units of rows that are ratios themselves
PACKAGES = {
    "termspace", "numpy", "scipy", "numba", "pyterrier-pisa", "tantivy", "bm25s", "bm25q",
    "scikit-learn", "sparse-dot-topn", "infino",
}  # fmt: skip


def higher_is_better(unit: str) -> bool:
    return unit.endswith("/s") or unit in (AS_FAST, "%", "cosine")


def spread(runs: Sequence[float]) -> float:
    """From the lowest run to the highest, as a share of their median."""
    return (max(runs) - min(runs)) / abs(median(runs) or 1)


@dataclass(frozen=True)
class Row:
    """One line of a table, with the figure of every run. The rows of one `job` make one table.

    `ours` has an entry for each weighting, or other variation. `compared=False` shows peers'
    figures that are not a contest.
    """

    job: str
    input: str
    unit: str
    ours: Mapping[str, Sequence[float]]
    peers: Mapping[str, Sequence[float]] = field(default_factory=dict)
    compared: bool = True
    note: str = ""

    @property
    def ranked_peers(self) -> list[str]:
        best_first = higher_is_better(self.unit)
        return sorted(self.peers, key=lambda name: median(self.peers[name]), reverse=best_first)

    def gain(self, runs: Sequence[float], other: Sequence[float]) -> float | None:
        """How many times better the median of the runs is than the other's."""
        if min(median(runs), median(other)) <= 0:
            return None
        ratio = median(runs) / median(other)
        return ratio if higher_is_better(self.unit) else 1 / ratio

    @property
    def leads(self) -> dict[str, float]:
        """How many times better than the best peer each figure of ours is; under 1 is a loss."""
        if not (self.peers and self.compared):
            return {}
        best = self.peers[self.ranked_peers[0]]
        return {name: lead for name, runs in self.ours.items() if (lead := self.gain(runs, best))}

    @property
    def ratios(self) -> dict[str, float]:
        if self.unit in (AS_FAST, AS_MUCH):
            return {name: median(runs) for name, runs in self.ours.items()}
        return self.leads


def by_job(rows: Iterable[Row]) -> dict[str, list[Row]]:
    jobs: dict[str, list[Row]] = {}
    for row in rows:
        jobs.setdefault(row.job, []).append(row)
    return jobs


def mean_ratios(rows: Sequence[Row]) -> dict[str, float]:
    """Geometric means, for each of our columns in which every row has a ratio."""
    return {
        name: geometric_mean(row.ratios[name] for row in rows)
        for name in rows[0].ratios
        if all(name in row.ratios for row in rows)
    }


def environment() -> dict[str, object]:
    installed = {found.name.lower().replace("_", "-"): found.version for found in distributions()}
    installed["termspace"] = termspace.__version__  # a checkout need not be installed
    return {
        "date": date.today().isoformat(),
        "cpu": cpuinfo.get_cpu_info().get("brand_raw", platform.machine()),
        "cores": os.cpu_count(),
        "memory_gb": round(psutil.virtual_memory().total / 2**30),
        "system": platform.system(),
        "python": platform.python_version(),
        "versions": {name: installed[name] for name in sorted(PACKAGES & installed.keys())},
    }


class Result(NamedTuple):
    """One suite on one corpus: one file."""

    suite: str
    corpus: str
    run: dict[str, Any]
    environment: dict[str, Any]
    rows: list[Row]

    def write(self, folder: Path) -> None:
        head = json.dumps({name: value for name, value in self._asdict().items() if name != "rows"})
        rows = ",\n".join(json.dumps(asdict(row), default=float) for row in self.rows)  # one a line
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / f"{self.suite}.{self.corpus}.json"
        path.write_text(f'{head[:-1]}, "rows": [\n{rows}\n]}}\n', encoding="utf-8")


def read(path: Path) -> list[Result]:
    """One file, or every file of a folder: by suite, and then from the largest corpus down."""
    files = list(path.glob("*.json")) if path.is_dir() else [path]
    if not files:
        raise FileNotFoundError(f"no results in {path}: run a suite first")
    records = [json.loads(file.read_text(encoding="utf-8")) for file in files]
    if any(set(each) != set(Result._fields) for each in records):
        raise ValueError(f"{path} holds JSON that this version of `run` did not write")
    found = [Result(**{**each, "rows": [Row(**row) for row in each["rows"]]}) for each in records]
    return sorted(found, key=lambda result: (result.suite, -result.run["documents"], result.corpus))
