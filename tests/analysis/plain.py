"""The analyzer in plain Python, slow and short, to hold the compiled one to."""

import re
from functools import cache
from typing import NamedTuple

import Stemmer

from termspace.analysis import characters
from termspace.analysis.endings import minding_endings
from termspace.analysis.rules import Kind, Role, rules_for

classify = cache(characters.classify)

# A text is first rewritten with one sign for each character, and patterns are matched on that.
ROLES = {Role.BREAK: "|", Role.IGNORED: "i", Role.MARK: "m", Role.LETTER: "x", Role.UNSPACED: "u"}
ROLES |= {Role.PICTURE: "p", Role.FLAG: "f"}
KINDS = {Kind.DIGIT: "0", Kind.POINT: ".", Kind.SHARP: "#", Kind.PLUS: "+", Kind.POWER: "^"}
LETTER = "[aAeEx0]"  # a and A fold to ASCII; e and E are other letters that have a case
SIGNED = r"[aA](?:(?:\+\+|#)(?![aAeEx])|\+(?![aAeEx0+]))"
UNIT = r"(?:(?<=0[aA])|(?<=0[aA]{2}))\^"


class Token(NamedTuple):
    term: str
    start: int
    end: int
    position: int
    is_compound: bool = False


def sign_of(character, rules, joined, is_code):
    role, kind, folded = classify(ord(character), rules)
    if kind in (Kind.UPPER, Kind.LOWER):
        sign = "a" if folded and folded.isascii() else "e"
        return sign.upper() if kind == Kind.UPPER else sign
    if kind == Kind.POINT and is_code:
        return " "
    if joined and kind == Kind.SLASH:
        return "."
    if joined and kind == Kind.OTHER and role in (Role.PUNCTUATION, Role.UNSPACED):
        return "i" if role == Role.PUNCTUATION else "x"
    return KINDS.get(kind) or ROLES.get(role, " ")


def settle_numbers(text, signs, rules, joined):
    """Rewrite the signs of commas, dashes and points that depend on the numbers around them."""
    shape = "".join(
        characters.fold(each, rules) if sign == "." else "0" if sign == "0" else " "
        for each, sign in zip(text, signs, strict=True)
    )
    settled = list(signs)
    for at in (at for at, sign in enumerate(signs) if sign == "."):

        def has(before, after, at=at):
            return re.search(f"(?:{before})$", shape[:at]) and re.match(after, shape[at + 1 :])

        if shape[at] == "," and not joined:
            is_group = has("(?<!0)0{1,3}", "(00,){0,3}000(?!0)")
            is_list = has(r"0,0+|0\.(0|00|0{4,})", "") or has("", "0+[.,]0") or has("0000", "0000")
            settled[at] = "." if is_group or not is_list else " "
        elif shape[at] == "-" and not has("(?<!0)(?<!0-)00?", "00?(?!0|-0)"):
            settled[at] = "i"
        elif shape[at] == "." and joined and signs[at - 1 : at] in ("", " ") and has("", "0"):
            settled[at] = "x"
    return "".join(settled)


def plain_words(signs, joined):
    """(start, end, is_compound) of each word."""
    skip = "[i.#]*" if joined else "i*"
    marks = f"(?:{skip}m)*"
    spaced = rf"{SIGNED}|[aA]{{1,2}}\^|{LETTER}(?:{skip}(?:{LETTER}|m))*(?:{UNIT})?"
    if not joined:
        spaced = spaced.replace("(?:i*(?:", r"(?:(?<=0)\.0|i*(?:")
    pattern = f"{spaced}|f{marks}(?:{skip}[i|]*f{marks})?|[up]{marks}"
    before = None
    for word in re.finditer(pattern, signs):
        gap = before and signs[before.end() : word.start()]
        if before and before[0][0] == word[0][0] == "u" and re.fullmatch("[i|]*", gap):
            yield before.start(), word.end(), True
        yield *word.span(), False
        before = word


def plain_parts(text, signs, start, end):
    capitals = r"[ae][mi]*(?=[AE])|[AE0][mi]*(?=[AE][ae])"
    cuts = [start]
    for cut in (found.end() for found in re.finditer(capitals, signs[start:])):
        at = start + cut
        is_suffix = signs[at + 2 : at + 3] == "0" or (
            text[at + 1 : at + 2] == "s" and signs[at + 2 : at + 3] not in ("a", "e")
        )
        if (
            at < end
            and text[:at][-2:] != "0x"
            and (signs[:at].rstrip("mi")[-1] in "ae" or not is_suffix)
        ):
            cuts.append(at)
    numbered = re.finditer("[ae]{2}0+(?=[AE])", signs[start:end])
    cuts = sorted({*cuts, *(start + found.end() for found in numbered)})
    return list(zip(cuts, [*cuts[1:], end], strict=True))


def plain_identifiers(text, signs, words):
    """The words, with their parts and the wholes that they make."""
    shape = [each if each in "_.-/:@\\>" else " " for each in text]
    for start, end, _ in words:
        shape[start:end] = ("w" if signs[start] in "aAeEx0" else " ") + "~" * (end - start - 1)
    shape = "".join(shape)
    name, connector = "_*w~*(?:_+w~*)*_*", r"(?:://|::|->|[-./:@\\])"
    wholes = {}
    for found in re.finditer(name, shape):
        start, first = found.start(), shape.index("w", found.start())
        wholes[first] = [found.span()] if "_" in found[0] else []
        for more in range(1, 6):
            if path := re.compile(f"(?>{name})(?:{connector}(?>{name})){{{more}}}").match(
                shape, start
            ):
                wholes[first].append(path.span())
        dashes = re.search("-+$", shape[:start])
        touched = {end for _, end, _ in words} | {i + 1 for i, c in enumerate(text) if c == "_"}
        if dashes and len(dashes[0]) < 3 and dashes.start() not in touched:
            flag = re.compile(f"{name}(?:-{name})*").match(shape, start)
            wholes[first].append((dashes.start(), flag.end()))
    for start, end, is_pair in words:
        if shape[start] != "w":
            yield start, end, is_pair
            continue
        first, *others = plain_parts(text, signs, start, end)
        yield *first, False
        for span in ([(start, end)] if others else []) + wholes.get(start, []):
            yield *span, True
        yield from ((*span, False) for span in others)


def plain_term(analyzer, word, rules):
    if word in (analyzer.stopwords or ()):
        return ""
    is_whole = analyzer.tokenizer == "code" and set(word) & set("-_./:@\\")
    if not analyzer.stemmer or len(word) > 255 or is_whole:
        return word
    stem = Stemmer.Stemmer(analyzer.stemmer).stemWord
    if analyzer.fold_accents and analyzer.stemmer in rules.endings:
        stem = minding_endings(stem, rules.endings[analyzer.stemmer].split(), rules)
    return stem(word) or word


def plain_pieces(term, low, high):
    padded = re.findall("[-.,/:][0-9]|.", f" {term} ")
    pieces = [padded[i : i + n] for n in range(low, high + 1) for i in range(len(padded) - n + 1)]
    return ["".join(piece) for piece in pieces if piece != [" "]] or [f" {term} "]


def plain_tokens(analyzer, text):
    rules = rules_for(analyzer.revision, analyzer.stemmer)
    joined, is_code = bool(analyzer.char_ngrams), analyzer.tokenizer == "code"
    signs = "".join(sign_of(character, rules, joined, is_code) for character in text)
    signs = settle_numbers(text, signs, rules, joined)
    spans = list(plain_words(signs, joined))
    found, position = [], -1
    for start, end, is_compound in plain_identifiers(text, signs, spans) if is_code else spans:
        kept = [
            text[at]
            for at in range(start, end)
            if not joined
            or signs[at] not in "i.#"
            or at == end - 1
            or signs[max(at - 1, 0) : at + 2] == "0.0"
        ]
        word = characters.fold("".join(kept), rules)
        word = characters.strip_accents(word, rules) if analyzer.fold_accents else word
        position += not is_compound
        if term := plain_term(analyzer, word, rules):
            term = term.translate(rules.in_stems)
            found.append(Token(term, start, end, position, is_compound))
    if sizes := analyzer.char_ngrams:
        return [
            Token(piece, *each[1:4]) for each in found for piece in plain_pieces(each[0], *sizes)
        ]
    low, high = analyzer.ngrams
    tokens = found[:] if low == 1 else []
    words = [each for each in found if not each.is_compound]
    for size in range(max(low, 2), high + 1):
        for run in (words[i : i + size] for i in range(len(words) - size + 1)):
            term = " ".join(each.term for each in run)
            tokens.append(Token(term, run[0].start, run[-1].end, run[0].position))
    return tokens
