"""Texts and queries, in the forms that the suites need."""

import json
import random
import re
import string
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from pathlib import Path

WORD = re.compile(r"[a-z0-9]{2,}")
STOP_WORDS = frozenset(
    WORD.findall(
        "an and are as at be but by for if in into is it no not of on or such that the their"
        " then there these they this to was will with"
    )
)
PASSAGE_WORDS = 200
TO_CYRILLIC = bytes.maketrans(
    string.ascii_letters.encode(),
    "абцдефгхийклмнопярстувшжызАБЦДЕФГХИЙКЛМНОПЯРСТУВШЖЫЗ".encode("cp1251"),
)
HAN = [chr(0x4E00 + rank) for rank in range(5000)]
HAN_CHANCES = list(accumulate(1 / (rank + 10) for rank in range(len(HAN))))


def read_texts(path: Path) -> list[str]:
    """JSON Lines with "text" and perhaps "title", or else plain text with one text a line."""
    with path.open(encoding="utf-8") as lines:
        if path.suffix != ".jsonl":
            return [line.rstrip("\n") for line in lines]
        records = (json.loads(line) for line in lines if line.strip())
        return [f"{record.get('title') or ''} {record['text']}".strip() for record in records]


def reduce(text: str) -> str:
    """Text that every engine's tokenizer cuts into the same terms."""
    return " ".join(WORD.findall(text.lower()))


def without_stop_words(query: str) -> str:
    return " ".join(word for word in query.split() if word not in STOP_WORDS)


def as_query(text: str) -> str:
    """Distinct words only, because engines differ on what a repeated word means and costs."""
    return " ".join(dict.fromkeys(text.split(maxsplit=PASSAGE_WORDS)[:PASSAGE_WORDS]))


def spaced(texts: Sequence[str], most: int) -> list[str]:
    """Evenly spaced texts."""
    size = min(most, len(texts))
    return [texts[n * len(texts) // size] for n in range(size)]


def joined(texts: Sequence[str], count: int, step: int) -> list[str]:
    """Long documents: from every `step` texts, the first `count` as one."""
    return [" ".join(texts[at : at + count]) for at in range(0, len(texts), step)]


def titles(texts: Sequence[str]) -> list[str]:
    return [" ".join(text.split()[:4]) for text in texts]


def cyrillic(text: str) -> str:
    """Each Latin letter as a Cyrillic one."""
    return text.encode("ascii", "replace").translate(TO_CYRILLIC).decode("cp1251")


def chinese(text: str) -> str:
    """Each word as one to three of 5,000 Han characters, drawn by Zipf's law, with no spaces."""
    return "".join(map(_han, text.split()))


@cache
def _han(word: str) -> str:
    length = min(3, 1 + len(word) // 5)
    return "".join(random.Random(word).choices(HAN, cum_weights=HAN_CHANCES, k=length))
