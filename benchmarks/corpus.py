"""One corpus file, the collections made from it, and the queries that are put to them."""

import hashlib
import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from benchmarks.collection import Collection
from benchmarks.context import Context
from benchmarks.texts import as_query, read_texts, reduce, spaced, without_stop_words

QUERIES = 1000
PASSAGES = 100


class Workload(NamedTuple):
    """Two samples of reduced queries, with no query in common."""

    name: str
    timed: list[str]
    others: list[str]

    def stopped(self) -> "Workload":
        timed, others = (list(map(without_stop_words, each)) for each in (self.timed, self.others))
        return Workload(f"{self.name}, stopped", timed, others)


def workload(name: str, queries: Iterable[str], count: int) -> Workload:
    """`count` of the queries to time, at random, and twice as many others."""
    # One query for each stopped form, so that the samples stay disjoint without stop words too.
    typed = {without_stop_words(query): query for query in queries}
    typed.pop("", None)
    if len(typed) < 3:
        raise ValueError(f"{name} needs at least three different queries with words in [a-z0-9]")
    order = random.Random(0).sample(list(typed.values()), len(typed))
    count = min(count, len(order) // 3)
    return Workload(name, order[:count], order[count : 3 * count])


@dataclass
class Corpus:
    """Everything here is loaded on first use, and shared by the suites."""

    context: Context
    file: Path
    query_files: Sequence[Path]
    size: int | None = None

    @cached_property
    def source(self) -> str:
        with self.file.open("rb") as file:
            return f"{self.file.stem}-{hashlib.file_digest(file, 'sha256').hexdigest()[:12]}"

    def raw(self) -> list[str]:
        """The texts as written."""
        return self._read(self.file)

    def _reduced(self) -> list[str]:
        path = self.context.work / f"{self.source}-reduced.txt"
        if not path.exists():
            draft = self.context.new_folder() / path.name
            with draft.open("w", encoding="ascii") as file:
                file.writelines(reduce(text) + "\n" for text in read_texts(self.file))
            draft.replace(path)
        return self._read(path)

    def _read(self, path: Path) -> list[str]:
        texts = read_texts(path)
        return spaced(texts, self.size) if self.size else texts

    @cached_property
    def whole(self) -> Collection:
        return Collection(self.context, self.source, self._reduced)

    @cached_property
    def tenth(self) -> Collection:
        return self.sample(len(self.whole.texts) // 10)

    def sample(self, size: int) -> Collection:
        return self.derived(lambda: spaced(self.whole.texts, size))

    def derived(self, make_texts: Callable[[], list[str]], **options: object) -> Collection:
        return replace(self.whole, make_texts=make_texts, **options)

    @cached_property
    def _logged(self) -> dict[str, list[str]]:
        return {path.stem: list(map(reduce, read_texts(path))) for path in self.query_files}

    @cached_property
    def every_query(self) -> list[str]:
        """The logs' distinct queries, shuffled."""
        queries = list(dict.fromkeys(filter(None, chain(*self._logged.values()))))
        return random.Random(0).sample(queries, len(queries))

    @cached_property
    def logs(self) -> list[Workload]:
        return [workload(name, queries, QUERIES) for name, queries in self._logged.items()]

    @cached_property
    def mixed(self) -> Workload:
        return workload("all logs", self.every_query, QUERIES)

    @cached_property
    def passages(self) -> Workload:
        return workload("passages", map(as_query, spaced(self.whole.texts, 5000)), PASSAGES)
