"""Words as written, which an index with a stemmer keeps in a section of their own.

The section's terms are *entries*: a word, a NUL, and then its term unless that is the word itself.
A word with a NUL in it is never stemmed, so an entry's last NUL is always that one.
"""

import numpy as np

from termspace._base._strings import Strings
from termspace._base.arrays import Bools

WORDS = "words"  # the section's name
END_OF_WORD = "\0"


def entries_of(words: Strings, terms: Strings, differ: Bools) -> Strings:
    """Each word's entry. `terms` are those of the words that `differ` from theirs."""
    pieces = Strings.concatenate([Strings.encode(["", END_OF_WORD]), words, terms])
    order = np.zeros((len(words), 3), np.int64)
    order[:, 0], order[:, 1] = 2 + np.arange(len(words)), 1
    order[differ, 2] = 2 + len(words) + np.arange(len(terms))
    spelled = pieces.take(order.ravel())
    return Strings(spelled.data, spelled.offsets[::3].copy())


def split_entry(entry: str) -> tuple[str, str]:
    """The word and its term."""
    word, _, term = entry.rpartition(END_OF_WORD)
    return word, term or word
