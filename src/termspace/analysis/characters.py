"""What each character does in a word, and how words are folded."""

import re
import unicodedata
from enum import IntEnum
from itertools import groupby


class Role(IntEnum):
    """The scanner's classes of character; `_scanner.pyx` uses the same values."""

    SEPARATOR = 1
    PUNCTUATION = 2  # separates words, but vanishes for character n-grams
    IGNORED = 3
    MARK = 4  # stays with the character before it
    LETTER = 5  # or digit
    UNSPACED = 6  # a letter of a script written without spaces


_UNSPACED_BLOCKS = (
    (0x0E00, 0x0EFF),  # Thai, Lao
    (0x1000, 0x109F),  # Myanmar
    (0x1780, 0x17FF),  # Khmer
    (0x1950, 0x19DF),  # Tai Le, New Tai Lue
    (0x1A20, 0x1AAF),  # Tai Tham
    (0x1B00, 0x1B7F),  # Balinese
    (0x3000, 0x312F),  # ideographic marks, kana, Bopomofo
    (0x31A0, 0xA4CF),  # Han, Yi
    (0xA980, 0xA9FF),  # Javanese, Myanmar
    (0xAA60, 0xAADF),  # Myanmar, Tai Viet
    (0xF900, 0xFAFF),  # Han
    (0x17000, 0x1B2FF),  # Tangut, kana, Nushu
    (0x20000, 0x3FFFF),  # Han
)

# Unicode's Default_Ignorable_Code_Point property, which unicodedata does not give.
_IGNORABLE = (
    (0x00AD, 0x00AD),
    (0x034F, 0x034F),
    (0x061C, 0x061C),
    (0x115F, 0x1160),
    (0x17B4, 0x17B5),
    (0x180B, 0x180F),
    (0x200B, 0x200F),
    (0x202A, 0x202E),
    (0x2060, 0x206F),
    (0x3164, 0x3164),
    (0xFE00, 0xFE0F),
    (0xFEFF, 0xFEFF),
    (0xFFA0, 0xFFA0),
    (0xFFF0, 0xFFF8),
    (0x1BCA0, 0x1BCA3),
    (0x1D173, 0x1D17A),
    (0xE0000, 0xE0FFF),
)
_VANISH = dict.fromkeys(code for low, high in _IGNORABLE for code in range(low, high + 1))
_SUPERSCRIPTS_AND_SUBSCRIPTS = range(0x2070, 0x20A0)

# The letters that NFKC may compose with the letter before them: Hangul jamo, Kirat Rai vowels.
_COMPOSING_LETTERS = ((0x1161, 0x11C2), (0x16D67, 0x16D68))

_SORTED_AT_ONCE = 128  # characters; see `_decompose`
_DOT_ABOVE = "\u0307"
_LATIN_OR_GREEK = "a-z\u00df-\u02af\u0370-\u03e1\u1d00-\u1d2a\u1e00-\u1fff"
_ACCENTS = f"(?<=[{_LATIN_OR_GREEK}])[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\ufe20-\ufe2f]+"
_UNDECOMPOSED = str.maketrans(
    dict(zip("øđðħıłŧ", "oddhilt", strict=True)) | {"æ": "ae", "œ": "oe", "þ": "th"}
)


def fold(word: str) -> str:
    """Drop ignorable characters, then apply NFKC and case folding."""
    if word.isascii():
        return word.lower()
    word = _decompose(word.translate(_VANISH)).casefold()
    return unicodedata.normalize("NFKC", _undot(word) if _DOT_ABOVE in word else word)


def _decompose(word: str) -> str:
    """NFKD. `unicodedata` takes quadratic time to sort a run of marks, so we sort long ones.

    Normalising the result again finds the marks in order, and so is quick too.
    """
    if len(word) <= _SORTED_AT_ONCE:
        return unicodedata.normalize("NFKD", word)
    pieces = (word[at : at + _SORTED_AT_ONCE] for at in range(0, len(word), _SORTED_AT_ONCE))
    unsorted = "".join(unicodedata.normalize("NFKD", piece) for piece in pieces)
    if unicodedata.is_normalized("NFKD", unsorted):
        return unsorted
    runs = groupby(unsorted, lambda character: unicodedata.combining(character) > 0)
    return "".join("".join(sorted(run, key=unicodedata.combining)) for _, run in runs)


def _undot(word: str) -> str:
    """Case folding leaves the dot of Turkish İ on an i, where no one would type it."""
    kept = []
    base = ""
    for character in word:
        base = base if unicodedata.combining(character) else character
        if (base, character) != ("i", _DOT_ABOVE):
            kept.append(character)
    return "".join(kept)


def strip_accents(word: str) -> str:
    """Take the accents off a folded word's Latin and Greek letters."""
    if word.isascii():
        return word
    bare = re.sub(_ACCENTS, "", unicodedata.normalize("NFD", word))
    return unicodedata.normalize("NFC", bare.translate(_UNDECOMPOSED))


def classify(code: int) -> tuple[Role, int]:
    """A character's role, and what it folds to in any word: 0 if it takes `fold` to tell."""
    if code in _VANISH:
        return Role.IGNORED, 0
    category = unicodedata.category(chr(code))
    if category[0] == "P":
        return Role.PUNCTUATION, 0
    if category in ("Mn", "Mc"):
        return Role.MARK, 0
    if (category[0] != "L" and category not in ("Nd", "Nl")) or (
        code in _SUPERSCRIPTS_AND_SUBSCRIPTS
    ):
        return Role.SEPARATOR, 0
    return _classify_letter(fold(chr(code)), is_digit=category == "Nd")


def _classify_letter(folded: str, is_digit: bool) -> tuple[Role, int]:
    if " " in folded:  # a spacing accent, or a ligature of several words
        return Role.SEPARATOR, 0
    if unicodedata.category(folded[0])[0] == "M":  # half-width voicing marks, Thai sara am
        return Role.MARK, 0
    code = ord(folded[0])
    role = Role.UNSPACED if not is_digit and _within(code, _UNSPACED_BLOCKS) else Role.LETTER
    return role, code if len(folded) == 1 and not _within(code, _COMPOSING_LETTERS) else 0


def _within(code: int, ranges: tuple[tuple[int, int], ...]) -> bool:
    return any(low <= code <= high for low, high in ranges)
