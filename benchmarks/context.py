"""What a suite is given."""

import hashlib
import pickle
import shutil
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from benchmarks import corpus
from benchmarks.engines import PEERS, Engine, adapter


@dataclass
class Context:
    """Everything here is loaded on first use, and shared by the suites of one run."""

    corpus_file: Path
    query_files: Sequence[Path]
    scratch: Path  # removed when the run ends
    work: Path  # may outlive the run
    size: int | None = None
    peers: Sequence[str] = PEERS
    quick: bool = False  # check that the suite runs; the figures may be rough
    only: Sequence[str] = ()

    def wants(self, job: str, input: str) -> bool:
        """Whether --only lets this row through. A suite may ask, to spare itself the work."""
        return not self.only or any(text in f"{job}: {input}" for text in self.only)

    @cached_property
    def digest(self) -> str:
        with self.corpus_file.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:12]

    @cached_property
    def raw(self) -> list[str]:
        """The texts as written."""
        return self._resized(corpus.read_texts(self.corpus_file))

    @cached_property
    def reduced(self) -> list[str]:
        """The texts as lower-case words of [a-z0-9]{2,}, joined by spaces."""
        path = self.work / f"{self.digest}-reduced.txt"
        if not path.exists():
            lines = (corpus.reduce(text) + "\n" for text in corpus.read_texts(self.corpus_file))
            with tempfile.NamedTemporaryFile("w", dir=self.work, delete=False) as file:
                file.writelines(lines)
            Path(file.name).replace(path)
        return self._resized(corpus.read_texts(path))

    def _resized(self, texts: list[str]) -> list[str]:
        return corpus.resized(texts, self.size) if self.size else texts

    @cached_property
    def workloads(self) -> list[corpus.Workload]:
        """Each query file and the corpus's own passages: first as typed, then stopped."""
        sources = {
            path.stem: [corpus.reduce(query) for query in corpus.read_texts(path)]
            for path in self.query_files
        }
        sources["passages"] = corpus.passages_as_queries(self.reduced)
        words = 600 if self.quick else 50_000
        pairs = [corpus.workloads(name, queries, words) for name, queries in sources.items()]
        return [pair[stopped] for stopped in (0, 1) for pair in pairs]

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def pickled(self, texts: list[str]) -> Path:
        """A file from which another process can load the texts quickly."""
        path = self.new_folder() / "texts.pickle"
        with path.open("wb") as file:
            pickle.dump(texts, file)
        return path

    def build(self, name: str, texts: Iterable[str], **options: Any) -> Engine:
        """A new index of any texts. The options go to the adapter."""
        engine = adapter(name)(self.new_folder(), **options)
        engine.build(texts)
        return engine

    def engine(self, name: str, **options: Any) -> Engine:
        """A newly opened index of the reduced texts, built only if no saved one exists."""
        engine = adapter(name)(self.saved(name), **options)
        engine.open()
        return engine

    def kept(self, name: str, label: str, texts: Callable[[], Iterable], **options: Any) -> Engine:
        """A peer's index of other texts, made from the corpus, which the label must identify."""
        if not self._home(name, label).exists():
            built = self.build(name, texts(), **options)
            built.save()
            self.keep(name, built.folder, label)
        engine = adapter(name)(self._home(name, label), **options)
        engine.open()
        return engine

    def saved(self, name: str) -> Path:
        """The folder of an engine's index of the reduced texts."""
        if not self._home(name).exists():
            engine = self.build(name, self.reduced)
            engine.save()
            self.keep(name, engine.folder)
        return self._home(name)

    def keep(self, name: str, folder: Path, label: str = "") -> None:
        """Take over a saved one-thread index of the reduced texts, so none is built again."""
        home = self._home(name, label)
        if not home.exists():
            # The move may be a copy; only a whole index may ever bear the final name.
            staging = Path(tempfile.mkdtemp(dir=home.parent))
            Path(shutil.move(folder, staging)).rename(home)
            staging.rmdir()

    def _home(self, name: str, label: str = "") -> Path:
        if name == "termspace":  # its code changes without a change of version
            return self.scratch / name
        release = version(adapter(name).distribution)
        return self.work / f"{self.digest}-{label or len(self.reduced)}-{name}-{release}"
