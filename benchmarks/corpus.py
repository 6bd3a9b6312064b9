"""Texts and queries, in the forms that the suites need."""

import json
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

WORD = re.compile(r"[a-z0-9]{2,}")
STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        "a an and are as at be but by for if in into is it no not of on or such that the their"
        " then there these they this to was will with",
    )
)


@dataclass(frozen=True)
class Workload:
    """Two samples of reduced queries with no query in common."""

    name: str
    warm: list[str]
    timed: list[str]
    stopped: bool = False


def reduce(text: str) -> str:
    """Text that every engine's tokenizer cuts into the same terms."""
    return " ".join(WORD.findall(text.lower()))


def without_stop_words(query: str) -> str:
    return " ".join(word for word in query.split() if word not in STOP_WORDS)


def read_texts(path: Path) -> list[str]:
    """JSON Lines with "text" and perhaps "title", or else plain text with one text a line."""
    with path.open(encoding="utf-8") as lines:
        if path.suffix != ".jsonl":
            return [line.rstrip("\n") for line in lines]
        records = (json.loads(line) for line in lines if line.strip())
        return [f"{record.get('title') or ''} {record['text']}".strip() for record in records]


def resized(texts: Sequence[str], size: int) -> list[str]:
    """Evenly spaced texts; past the last, new ones spliced from the halves of two.

    Plain copies would tie, and ties change how much an engine can prune.
    """
    if size <= len(texts):
        return [texts[n * len(texts) // size] for n in range(size)]
    cuts = [text.find(" ", len(text) // 2) + 1 for text in texts]
    choose = random.Random(0).randrange
    pairs = ((n % len(texts), choose(len(texts))) for n in range(size - len(texts)))
    return [*texts, *(texts[a][: cuts[a]] + texts[b][cuts[b] :] for a, b in pairs)]


def workloads(name: str, queries: Sequence[str], words: int) -> tuple[Workload, Workload]:
    """The queries as typed and without stop words, timing about `words` words of them."""
    # One query for each stopped form, so that the samples stay disjoint in both workloads.
    typed = {without_stop_words(query): query for query in queries}
    typed.pop("", None)
    if len(typed) < 2:
        raise ValueError(f"{name} needs at least two different queries with words in [a-z0-9]")
    order = random.Random(0).sample(list(typed), len(typed))
    wanted = round(words / fmean(query.count(" ") + 1 for query in typed.values()))
    count = max(1, min(wanted, len(order) // 2))
    timed, warm = order[:count], order[count : 2 * count]
    return (
        Workload(name, [typed[query] for query in warm], [typed[query] for query in timed]),
        Workload(f"{name}, stopped", warm, timed, stopped=True),
    )


def passages_as_queries(texts: Sequence[str]) -> list[str]:
    """Distinct words only, because engines differ on what a repeated word means and costs."""
    return [" ".join(dict.fromkeys(text.split())) for text in resized(texts, min(len(texts), 5000))]
