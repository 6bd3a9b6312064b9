"""Unusual corpora made from the ordinary one, and each engine's index of them."""

import hashlib
import random
import string
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import accumulate
from pathlib import Path

import termspace as ts
from benchmarks.context import Context
from benchmarks.corpus import WORD, Workload
from benchmarks.engines import Engine, adapter
from benchmarks.exhaustive import Exhaustive

TO_CYRILLIC = bytes.maketrans(
    string.ascii_letters.encode(),
    "абцдефгхийклмнопярстувшжызАБЦДЕФГХИЙКЛМНОПЯРСТУВШЖЫЗ".encode("cp1251"),
)
HAN = [chr(0x4E00 + rank) for rank in range(5000)]
HAN_CHANCES = list(accumulate(1 / (rank + 10) for rank in range(len(HAN))))


def cyrillic(text: str) -> str:
    return text.encode("ascii", "replace").translate(TO_CYRILLIC).decode("cp1251")


def chinese(text: str) -> str:
    """Each word as one to three Han characters, with no spaces."""
    return "".join(map(_han, text.split()))


@cache
def _han(word: str) -> str:
    length = min(3, 1 + len(word) // 5)
    return "".join(random.Random(word).choices(HAN, cum_weights=HAN_CHANCES, k=length))


def title(text: str) -> str:
    return " ".join(text.split()[:4])


def joined(texts: Sequence[str], count: int) -> list[str]:
    return [" ".join(texts[at : at + count]) for at in range(0, len(texts), count)]


@cache
def _plain(term: str) -> str:
    """A spelling that every peer's tokenizer leaves whole."""
    if WORD.fullmatch(term):
        return term
    return "x" + hashlib.blake2b(term.encode(), digest_size=6).hexdigest()


@dataclass
class Variant:
    """A corpus that is made on first use. Peers index its terms, so all search the same lists."""

    context: Context
    make_texts: Callable[[], list[str]]
    analyzer: ts.Analyzer = field(default_factory=ts.Analyzer)
    translate: Callable[[str], str] = str  # for texts and queries alike
    make_index: Callable[[], ts.Index] | None = None  # of the same texts, but with a history

    @cached_property
    def texts(self) -> list[str]:
        return [self.translate(text) for text in self.make_texts()]

    def terms(self, text: str) -> str:
        return " ".join(map(_plain, self.analyzer(text)))

    def workloads(self, workload: Workload) -> tuple[Workload, Workload]:
        """The queries as termspace is given them, and as the peers are."""
        ours = _mapped(workload, self.translate)
        return ours, _mapped(ours, self.terms)

    @cached_property
    def _folder(self) -> Path:
        if self.make_index:
            index = self.make_index()
        elif self._is_whole_corpus:
            return self.context.saved("termspace")
        else:
            index = ts.Index(self.texts, analyzer=self.analyzer)
        folder = self.context.new_folder()
        index.save(folder / "index")
        return folder

    @property
    def _is_whole_corpus(self) -> bool:
        return self.analyzer == ts.Analyzer() and self.texts == self.context.reduced

    def ours(self, weighting: object) -> Engine:
        """Newly opened, so with an empty cache."""
        engine = adapter("termspace")(self._folder, weighting)
        engine.open()
        return engine

    @cached_property
    def peers(self) -> dict[str, Engine]:
        names = [name for name in self.context.peers if name != "bm25s"]
        if self._is_whole_corpus:
            return {name: self.context.engine(name) for name in names}
        sample = "\n".join(map(self.terms, self.texts[:: 1 + len(self.texts) // 200]))
        label = f"{len(self.texts)}-{hashlib.sha256(sample.encode()).hexdigest()[:8]}"
        analysed = cache(lambda: [self.terms(text) for text in self.texts])
        return {name: self.context.kept(name, label, analysed) for name in names}

    @cached_property
    def exhaustive(self) -> Exhaustive:
        return Exhaustive(self.peers["sklearn"].counts, self.peers["sklearn"].vectorizer)


def _mapped(workload: Workload, change: Callable[[str], str]) -> Workload:
    warm, timed = (list(map(change, sample)) for sample in (workload.warm, workload.timed))
    return replace(workload, warm=warm, timed=timed)
