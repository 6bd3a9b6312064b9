"""Rows of figures, their ratios, and the JSON files that hold them."""

import json
import os
import platform
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import date
from importlib.metadata import distributions
from pathlib import Path
from statistics import geometric_mean

import cpuinfo
import psutil

import termspace

TIMES = "×"
PACKAGES = {
    "termspace", "numpy", "scipy", "numba", "pyterrier-pisa", "tantivy", "bm25s", "bm25q",
    "scikit-learn", "sparse-dot-topn",
}  # fmt: skip


@dataclass(frozen=True)
class Row:
    """One line of a table. The rows of one `job` make one table, with the job as its title.

    `ours` is a figure, or several by name, such as one for each weighting. A row with no peers
    has no ratio. `compared=False` shows peers' figures that are not a contest. A row in the
    unit `TIMES` is itself a ratio, and is averaged as one.
    """

    job: str
    input: str
    ours: float | Mapping[str, float]
    peers: Mapping[str, float] = field(default_factory=dict)
    unit: str = "queries/s"
    higher_is_better: bool = True
    compared: bool = True

    @property
    def our_figures(self) -> Mapping[str, float]:
        return self.ours if isinstance(self.ours, Mapping) else {"termspace": self.ours}

    @property
    def ratios(self) -> Mapping[str, float]:
        """How many times better than the best peer each figure of ours is; under 1 is a loss."""
        if self.unit == TIMES and not self.peers:
            return self.our_figures
        figures = [*self.our_figures.values(), *self.peers.values()]
        if not (self.peers and self.compared) or min(figures) <= 0:
            return {}
        best = (max if self.higher_is_better else min)(self.peers.values())
        return {
            name: figure / best if self.higher_is_better else best / figure
            for name, figure in self.our_figures.items()
        }


def by_job(rows: Sequence[Row]) -> dict[str, list[Row]]:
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


def write(path: Path, rows: Sequence[Row], run: Mapping[str, object]) -> None:
    record = {
        "run": run,
        "environment": environment(),
        "rows": [asdict(row) for row in rows],
        "geometric_means": {job: mean_ratios(group) for job, group in by_job(rows).items()},
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(record, indent=1, default=float) + "\n", encoding="utf-8")


def read(path: Path) -> tuple[list[Row], dict]:
    """The rows of one suite, and the whole record."""
    record = json.loads(path.read_text(encoding="utf-8"))
    return [Row(**row) for row in record["rows"]], record
