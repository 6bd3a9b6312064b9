"""Builds one index in a process of its own, and prints what that cost. Linux only."""

import json
import pickle
import re
import sys
import tempfile
from pathlib import Path

from benchmarks.engines import adapter
from benchmarks.timing import seconds


def resident_megabytes(field: str) -> float:
    status = Path("/proc/self/status").read_text()
    return int(re.findall(rf"{field}:\s+(\d+) kB", status)[0]) * 1024 / 1e6


def measure(name: str, texts_file: str, folder: str, threads: int, options: dict) -> dict:
    texts = pickle.loads(Path(texts_file).read_bytes())
    with tempfile.TemporaryDirectory() as rehearsal:  # imports and JIT compilation are not timed
        adapter(name)(Path(rehearsal), **options).build(texts[:100])
    engine = adapter(name)(Path(folder), **options)
    Path("/proc/self/clear_refs").write_text("5")  # forget the peak that loading reached
    before = resident_megabytes("VmRSS")
    building = seconds(engine.build, texts, threads)
    memory = resident_megabytes("VmHWM") - before
    total = building + seconds(engine.save)
    size = engine.size() / 1e6
    return {"build": building, "build and save": total, "memory": memory, "size": size}


if __name__ == "__main__":
    print("\n" + json.dumps(measure(**json.loads(sys.argv[1]))))
