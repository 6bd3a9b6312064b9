"""Stemming words whose accents have been folded away.

Stemmers know some endings only by their accents: Portuguese informações loses -ações, but
informacoes would lose only -es. So such an ending gets its accents back for the stemmer. The
term still depends on the bare word alone, and is the same however the word was typed.
"""

from collections.abc import Callable, Iterable

from termspace.analysis.characters import strip_accents
from termspace.analysis.rules import Rules


def minding_endings(
    stem: Callable[[str], str], endings: Iterable[str], rules: Rules
) -> Callable[[str], str]:
    """`stem`, for bare words. Of the endings that a word may have had, the longest is taken."""
    spellings = {strip_accents(ending, rules): ending for ending in endings}
    longest = max(map(len, spellings), default=0)

    def stem_bare(word: str) -> str:
        for start in range(max(len(word) - longest, 1), len(word)):
            if ending := spellings.get(word[start:]):
                return strip_accents(stem(word[:start] + ending), rules)
        return strip_accents(stem(word), rules)

    return stem_bare
