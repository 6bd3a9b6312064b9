"""Measurements that need a process of their own. Linux only."""

import gc
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from benchmarks.engines import adapter
from benchmarks.timing import seconds


def in_new_process(function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments, **options).result()


def python(*arguments: object, output: Any = subprocess.PIPE) -> str:
    """What a new interpreter prints, when given these arguments."""
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, stdout=output, stderr=subprocess.PIPE, text=True)
    if done.returncode:
        raise RuntimeError(f"{command} ended with status {done.returncode}:\n{done.stderr}")
    return done.stdout


def megabytes(field: str) -> float:
    status = Path("/proc/self/status").read_text()
    return int(re.findall(rf"{field}:\s+(\d+) kB", status)[0]) * 1024 / 1e6


def build_costs(scratch: Path, name: str, texts: list[str], **options: Any) -> dict[str, float]:
    with tempfile.TemporaryDirectory(dir=scratch) as rehearsal:  # for imports
        adapter(name)(Path(rehearsal), **options).build(texts[:100])
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        engine = adapter(name)(Path(folder), **options)
        Path("/proc/self/clear_refs").write_text("5")  # forget the peak that loading reached
        before = megabytes("VmRSS")
        building = seconds(engine.build, texts)
        memory = megabytes("VmHWM") - before
        total = building + seconds(engine.save)
        return {"build": building, "total": total, "memory": memory}


def kept_by_searching(folder: Path, queries: Sequence[str]) -> float:
    """The growth of private memory from before our index is opened to after the queries."""
    engine = adapter("termspace")(folder)
    engine.build(queries[:10])  # imports are not counted
    engine.search_batch(queries[:10], 10)
    before = megabytes("RssAnon")
    engine.open()
    for at in range(0, len(queries), 1000):
        engine.search_batch(queries[at : at + 1000], 10)
    gc.collect()
    return megabytes("RssAnon") - before
