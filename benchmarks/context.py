"""What the user chose for a run, and its folders."""

import hashlib
import json
import re
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from benchmarks.engines import PEERS, Engine
from benchmarks.results import Row, higher_is_better
from benchmarks.timing import Trial, race


@dataclass(frozen=True)
class Context:
    work: Path  # outlives the run, and holds inputs and choices: never a timing
    scratch: Path  # removed when the run ends
    peers: Sequence[str] = PEERS
    runs: int = 3
    only: str = ""
    retune: bool = False
    judged: Path | None = None
    typed: Path | None = None
    scale: int = 10

    def wants(self, job: str, input: str) -> bool:
        """Whether --only lets this row through. A suite may ask, to spare itself the work."""
        return bool(re.search(self.only, f"{job}: {input}"))

    def row(
        self,
        job: str,
        input: str,
        unit: str,
        ours: Trial | Mapping[str, Trial],
        peers: Mapping[str, Trial] | None = None,
        note: str = "",
    ) -> Row:
        """Run the trials. One that --only leaves out is not run, and its row is empty."""
        if not self.wants(job, input):
            return Row(job, input, unit, {})
        ours = ours if isinstance(ours, Mapping) else {"termspace": ours}
        cost = (lambda figure: 1 / figure) if higher_is_better(unit) else float
        return Row(job, input, unit, *race(ours, peers or {}, self.runs, cost), note=note)

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def remembered(self, question: object, choose: Callable[[], list[str]]) -> list[str]:
        """The choice that an earlier run made for the same question, or else a new one."""
        path = self.work / "settings" / hashlib.sha256(json.dumps(question).encode()).hexdigest()
        if self.retune or not path.exists():
            path.parent.mkdir(exist_ok=True)
            (draft := self.scratch / path.name).write_text(json.dumps(choose()))
            draft.replace(path)
        return json.loads(path.read_text())

    def kept(
        self, key: str, peer: type[Engine], texts: Callable[[], Iterable], **options: Any
    ) -> Engine:
        """A peer's open index of the texts that `key` identifies, built if no run has done so."""
        home = self.work / f"{key}-{peer.distribution}-{version(peer.distribution)}"
        if not home.exists():
            built = peer(self.new_folder(), **options)
            built.build(texts())
            built.save()
            built.folder.rename(home)  # only a whole index ever bears this name
        engine = peer(home, **options)
        for path in engine.files():
            path.read_bytes()  # into the page cache
        return engine.open()
