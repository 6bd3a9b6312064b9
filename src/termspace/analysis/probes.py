"""A fingerprint of what an analyzer does, to notice when it no longer does it."""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path

import xxhash

# Only characters that Unicode settled long ago, so that upgrading Python changes nothing.
_PROBES = (
    "The quick brown foxes aren't jumping over 2 lazy dogs' well-known e-mail_addresses, 3.14!",
    "generously relational conditional dying skies agreed hopping ponies national connections",
    "added university organization emergency lateral pasted biologists evenings communities",
    "See https://example.org/a?b=c, @name #tag C++ U.S.A. $5 (KX-TG6700B)\tCamelCase\nend.",
    "Straße STRASSE Häuser aufeinanderfolgenden Ärztinnen lichamelijke mogelijkheden",
    "résumé re\u0301sume\u0301 continuellement nationales corriendo canciones informações",
    "abbandonato città bilerne kärlekens kjærlighetens taloissa házakban copiilor mokyklose",
    "kitaplarımızdan İstanbul książkami městech pembelajaran etxeetan raamatutes leabhair",
    "Книгами красивейшие књигама Ελληνικός ανθρώπων գրքերը الكتابات والمعلمون ביכער",
    "हिन्दी किताबें लड़कियों किताबहरू புத்தகங்கள் 한국어",
    "我喜欢北京烤鸭 がっこう ｶﾞｯｺｳ ภาษาไทย ＡＢＣ ﬁne Apple™ x² co\u00adoperate",
)


def digest(analyze: Callable[[str], list[str]]) -> str:
    terms = [analyze(probe) for probe in _PROBES]
    return xxhash.xxh3_64_hexdigest(json.dumps(terms).encode())


@cache
def stemmer_build() -> str:
    """A digest of PyStemmer's code. Its `version()` will not do: 2.2 and 3.0 both say 2.0.1."""
    import Stemmer

    return xxhash.xxh3_64_hexdigest(Path(Stemmer.__file__).read_bytes())
