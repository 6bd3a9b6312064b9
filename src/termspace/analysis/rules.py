"""What differs between revisions of the analyzer. An index keeps the one that built it.

Any change to the terms that some text gives needs a new revision here.
"""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import field, replace
from enum import IntEnum
from typing import TypeAlias

from termspace._base.light_dataclass import light_dataclass
from termspace.analysis.accented_endings import ACCENTED_ENDINGS

Ranges: TypeAlias = tuple[tuple[int, int], ...]  # of code points, ascending; both ends count


class Role(IntEnum):
    """What a character does in a word. `_table.pxd` uses the same values."""

    SEPARATOR = 1
    PUNCTUATION = 2  # separates words, but vanishes for character n-grams
    BREAK = 3  # separates words, but not the pairs of an unspaced script
    IGNORED = 5
    MARK = 6  # stays with the character before it
    LETTER = 7  # or digit
    UNSPACED = 8  # a letter of a script written without spaces
    PICTURE = 9  # a word by itself
    FLAG = 10  # a regional indicator: two make a word


class Kind(IntEnum):
    """What a character means to its neighbours. `_table.pxd` uses the same values."""

    OTHER = 0
    UPPER = 1
    LOWER = 2
    DIGIT = 3
    POINT = 4  # stays between digits: 7.23
    SLASH = 5  # the same, but only for character n-grams, where 1/2 would become 12
    SHARP = 6  # stays after a single letter: C#
    PLUS = 7  # the same: C++
    POWER = 8  # stays after a unit: km²


@light_dataclass
class Rules:
    """Exceptions to the rules in `characters.py`. Revision 1 has none."""

    roles: Mapping[Role, Ranges] = field(default_factory=dict)
    joiners: Mapping[str, Kind] = field(default_factory=dict)
    respelled: Mapping[int, str] = field(default_factory=dict)  # in decomposed text
    recomposed: Mapping[int, str] = field(default_factory=dict)  # in composed text
    plain_digits: bool = False  # subscripts and every script's digits are read as 0 to 9
    more_accents: re.Pattern[str] | None = None  # that `fold_accents` takes off
    endings: Mapping[str, str] = field(default_factory=dict)  # by stemmer; see `endings.py`
    dotless_i: bool = False  # I is the capital of ı
    in_stems: Mapping[int, str] = field(default_factory=dict)  # respelled only after stemming


_APOSTROPHES = "`´ʹʻʼʽʾʿˈˊˋ‘’‛′Ꞌꞌ"
_STRETCHES = "\u0640\u07fa\u180a"  # Arabic tatweel, and its like in N'Ko and Mongolian
_ABJADS = ("ARABIC", "HEBREW", "SYRIAC", "SAMARITAN", "MANDAIC")  # their vowel marks are optional
_OPTIONAL_MARKS = "".join(
    mark
    for mark in map(chr, (*range(0x0590, 0x0900), 0xFB1E))
    if unicodedata.category(mark) == "Mn" and unicodedata.name(mark).startswith(_ABJADS)
)
_SKIN_TONES = "".join(map(chr, range(0x1F3FB, 0x1F400)))
# Whole blocks, so that an emoji newer than Python's tables is one too.
_EMOJI_BLOCKS = (
    (0x231A, 0x231B),
    (0x23E9, 0x23FA),
    (0x2600, 0x266E),
    (0x2670, 0x2767),
    (0x2795, 0x27BF),
    (0x2B05, 0x2B07),
    (0x2B1B, 0x2B1C),
    (0x2B50, 0x2B55),
    (0x1F000, 0x1F0FF),
    (0x1F170, 0x1F18F),
    (0x1F191, 0x1F19A),
    (0x1F300, 0x1F3FA),
    (0x1F400, 0x1FAFF),
)
# Those in blocks of other symbols. ©, ® and ™ are left out, as they are mostly not emoji.
_SCATTERED_EMOJI = "‼⁉↔↕↖↗↘↙↩↪⌨⏏Ⓜ▪▫▶◀◻◼◽◾⤴⤵〰〽㊗㊙🈁🈂🈚🈯🈲🈳🈴🈵🈶🈷🈸🈹🈺🉐🉑"

# What one keyboard types for the character of another.
_SWAPPED = {
    "\u0643": "\u06a9\u06aa",  # kaf
    "\u064a": "\u06cc\u0649",  # yeh
    "\u0647": "\u0629\u06be\u06c1\u06c3\u06d5",  # heh
    "\u0627": "\u0671",  # alef
    "\u05d5\u05d5": "\u05f0",  # Yiddish digraphs
    "\u05d5\u05d9": "\u05f1",
    "\u05d9\u05d9": "\u05f2",
    ".": "\u066b",
    ",": "\u066c",
    "-": "\u2010\u2012\u2013",
    "#": "♯",
    # A consonant without its vowel has two spellings in Malayalam and Bengali: a letter of its
    # own, or the usual letter with a virama and a joiner.
    **{usual + "\u0d4d": own for usual, own in zip("ണനരലളകമയഴ", "ൺൻർൽൾൿൔൕൖ", strict=True)},
    "\u09a4\u09cd": "\u09ce",
    "'": _APOSTROPHES,
    "": _STRETCHES + _OPTIONAL_MARKS + _SKIN_TONES,
}

_SECOND = Rules(
    roles={
        Role.BREAK: ((0x200B, 0x200B),),
        # Korean joins particles to words, so it is read by syllables. Of a decomposed
        # syllable, the vowel and the last consonant stay with the first.
        Role.MARK: ((0x1161, 0x11FF), (0xD7B0, 0xD7FF)),
        Role.UNSPACED: (
            (0x1100, 0x115E),
            (0x3131, 0x3163),
            (0x3165, 0x318E),
            (0xA960, 0xA97C),
            (0xAC00, 0xD7A3),
            (0xFFA1, 0xFFDC),
        ),
        # Units in one character, such as ㎏.
        Role.LETTER: ((0x3371, 0x337A), (0x3380, 0x33A6), (0x33A9, 0x33AD), (0x33B0, 0x33C1)),
        Role.FLAG: ((0x1F1E6, 0x1F1FF),),
        Role.PICTURE: tuple(
            sorted([*_EMOJI_BLOCKS, *((ord(c), ord(c)) for c in _SCATTERED_EMOJI)])
        ),
    },
    joiners={
        **dict.fromkeys(".,．\u066b\u066c", Kind.POINT),
        **dict.fromkeys("/:-\u2010\u2011\u2012\u2013", Kind.SLASH),
        **dict.fromkeys("#＃♯", Kind.SHARP),
        **dict.fromkeys("+＋", Kind.PLUS),
        **dict.fromkeys("²³", Kind.POWER),
    },
    respelled={ord(typed): kept for kept, others in _SWAPPED.items() for typed in others},
    recomposed=str.maketrans({"ș": "ş", "ț": "ţ"}),
    plain_digits=True,
    # The dots of ё and marks of stress. Other marks make letters of their own, such as й.
    more_accents=re.compile("(?<=е)[\u0300\u0301\u0308]+|(?<=[аиоуыэюяіє])[\u0300\u0301]+"),
    endings=ACCENTED_ENDINGS,
)

REVISION = 2
RULES = {1: Rules(), 2: _SECOND}
_BY_STEMMER = {
    # The I of a foreign name such as IBM is typed i.
    (2, "turkish"): replace(_SECOND, dotless_i=True, in_stems={ord("ı"): "i"}),
    # The stemmer takes teh marbuta for the feminine ending, and heh for a pronoun.
    (2, "arabic"): replace(
        _SECOND,
        respelled={**_SECOND.respelled, 0x0629: "\u0629", 0x06C3: "\u0629"},
        in_stems={0x0629: "\u0647"},
    ),
}


def rules_for(revision: int, stemmer: str | None) -> Rules:
    return _BY_STEMMER.get((revision, stemmer or ""), RULES[revision])
