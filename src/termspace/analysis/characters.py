"""What each character does in a word, and how words are folded."""

import re
import unicodedata
from bisect import bisect_left
from itertools import groupby

from termspace.analysis.rules import Kind, Ranges, Role, Rules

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
_OTHER_DIGIT = re.compile(r"[^\D0-9]")
_DOTLESS_I = re.compile("[Iı](?=(.?))")
_KINDS = {"Lu": Kind.UPPER, "Lt": Kind.UPPER, "Ll": Kind.LOWER, "Nd": Kind.DIGIT}


def fold(word: str, rules: Rules) -> str:
    """Drop ignorable characters, then apply NFKC, case folding and the rules' spellings."""
    if word.isascii() and not rules.dotless_i:
        return word.lower()
    word = _decompose(word.translate(_VANISH), rules)
    if rules.dotless_i:  # under an accent or a dot, I is still the capital of i
        word = _DOTLESS_I.sub(lambda i: "i" if i[1] and unicodedata.combining(i[1]) else "ı", word)
    if rules.plain_digits:
        word = _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), word)
    word = word.casefold()
    word = unicodedata.normalize("NFKC", _undot(word) if _DOT_ABOVE in word else word)
    return word.translate(rules.recomposed)


def _decompose(word: str, rules: Rules) -> str:
    """NFKD. `unicodedata` takes quadratic time to sort a run of marks, so we sort long ones.

    Normalising the result again finds the marks in order, and so is quick too.
    """
    pieces = (word[at : at + _SORTED_AT_ONCE] for at in range(0, len(word), _SORTED_AT_ONCE))
    unsorted = "".join(unicodedata.normalize("NFKD", piece) for piece in pieces)
    unsorted = unsorted.translate(rules.respelled)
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


def strip_accents(word: str, rules: Rules) -> str:
    """Take the accents off a folded word's Latin and Greek letters, and those the rules add."""
    if word.isascii():
        return word
    bare = re.sub(_ACCENTS, "", unicodedata.normalize("NFD", word))
    if rules.more_accents:
        bare = rules.more_accents.sub("", bare)
    return unicodedata.normalize("NFC", bare.translate(_UNDECOMPOSED))


def classify(code: int, rules: Rules) -> tuple[Role, Kind, str | None]:
    """A character's role and kind, and what it folds to in any word, if that can be told.

    Where it cannot, the answer is None, and a word that holds the character needs `fold`.
    """
    character, folded = chr(code), fold(chr(code), rules)
    role = _role(code, folded, rules)
    kind = _KINDS.get(unicodedata.category(character)) if role == Role.LETTER else None
    composes = folded and (role == Role.MARK or _within(ord(folded[0]), _COMPOSING_LETTERS))
    return (
        role,
        rules.joiners.get(character, kind or Kind.OTHER),
        None if composes or len(folded) > 1 else folded,
    )


def _role(code: int, folded: str, rules: Rules) -> Role:
    for role, ranges in rules.roles.items():
        if _within(code, ranges):
            return role
    if code in _VANISH:
        return Role.IGNORED
    category = unicodedata.category(chr(code))
    if category[0] == "P" or "'" in (folded, rules.respelled.get(code)):
        return Role.PUNCTUATION
    if category in ("Mn", "Mc") or not folded:
        return Role.MARK
    if rules.plain_digits and unicodedata.decomposition(chr(code)).startswith("<sub>"):
        return Role.LETTER if folded.isalnum() else Role.SEPARATOR
    if (category[0] != "L" and category not in ("Nd", "Nl")) or (
        code in _SUPERSCRIPTS_AND_SUBSCRIPTS
    ):
        return Role.SEPARATOR
    if " " in folded:  # a spacing accent, or a ligature of several words
        return Role.SEPARATOR
    if unicodedata.category(folded[0])[0] == "M":  # half-width voicing marks, Thai sara am
        return Role.MARK
    is_unspaced = category != "Nd" and _within(ord(folded[0]), _UNSPACED_BLOCKS)
    return Role.UNSPACED if is_unspaced else Role.LETTER


def _within(code: int, ranges: Ranges) -> bool:
    begun = bisect_left(ranges, (code + 1,))
    return begun > 0 and code <= ranges[begun - 1][1]
