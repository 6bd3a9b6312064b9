"""Queries with structure. They are frozen values, and mean the same to any index."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Literal

from termspace._base.batches import detached, iterate
from termspace._base.checks import check_integer, check_number
from termspace.query.kinds import Query, Structured

MAX_DEPTH = 32
MAX_CLAUSES = 1024
MAX_SLOP = 100
MAX_BOOST = 1e6


@dataclass(frozen=True)
class Clause(Structured):
    """It matches only in `field`, if there is one, and its score is multiplied by `boost`."""

    _: KW_ONLY
    field: str | None = None
    boost: float = 1.0

    def __post_init__(self) -> None:
        if not isinstance(self.field, str | None):
            raise TypeError(f"field must be a field's name, not {self.field!r}")
        vars(self)["boost"] = check_number("boost", self.boost, 0, MAX_BOOST)

    def __repr__(self) -> str:
        defaults = {"field": None, "boost": 1.0, "slop": 0}
        shown = [
            repr(value) if name == "text" else f"{name}={value!r}"
            for name, value in vars(self).items()
            if value != defaults.get(name, ()) and not name.startswith("_")
        ]
        shown.sort(key=lambda each: each.startswith(("field=", "boost=")))
        return f"{type(self).__name__}({', '.join(shown)})"


@dataclass(frozen=True, repr=False)
class _OfText(Clause):
    text: str

    def __post_init__(self) -> None:
        super().__post_init__()
        check_text(self.text)


@dataclass(frozen=True, repr=False)
class Phrase(_OfText):
    """The words in order, in one field, with at most `slop` others among them."""

    slop: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        vars(self)["slop"] = check_integer("slop", self.slop, 0)
        if self.slop > MAX_SLOP:
            raise ValueError(f"slop must be at most {MAX_SLOP}, not {self.slop}")


@dataclass(frozen=True, repr=False)
class Prefix(_OfText):
    """Any word that starts with the text."""


@dataclass(frozen=True, repr=False)
class Fuzzy(_OfText):
    """Any word within 1 or 2 edits. An edit adds, drops or changes a character, or swaps two."""

    edits: int = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        vars(self)["edits"] = check_integer("edits", self.edits, 1)
        if self.edits > 2:
            raise ValueError(f"edits must be 1 or 2, not {self.edits}")


@dataclass(frozen=True, init=False, repr=False)
class Bool(Clause):
    """Every query in `must`, and none in `must_not`. Without a `must`, one in `should` too.

    A str needs all its words in `must`, and any of them elsewhere.
    """

    must: tuple[Query, ...]
    should: tuple[Query, ...]
    must_not: tuple[Query, ...]

    def __init__(
        self,
        must: Query | Iterable[Query] = (),
        should: Query | Iterable[Query] = (),
        must_not: Query | Iterable[Query] = (),
        *,
        field: str | None = None,
        boost: float = 1.0,
    ) -> None:
        super().__init__(field=field, boost=boost)
        depth, size = 1, 0
        for name, given in {"must": must, "should": should, "must_not": must_not}.items():
            clauses = []
            is_one = isinstance(given, str | Mapping | Structured)
            for clause in [given] if is_one else iterate(name, given):
                if not isinstance(clause, str | list | tuple | Mapping | Structured):
                    raise TypeError(f"{name} takes queries, and {clause!r} is not one")
                clauses.append(tuple(clause) if isinstance(clause, list) else detached(clause))
                depth = max(depth, 1 + getattr(clause, "_depth", 0))
                size += getattr(clause, "_size", 0) or 1
                if size > MAX_CLAUSES:
                    raise ValueError(f"a query has at most {MAX_CLAUSES:,} clauses")
            vars(self)[name] = tuple(clauses)
        if depth > MAX_DEPTH:
            raise ValueError(f"queries nest at most {MAX_DEPTH} deep")
        vars(self).update(_depth=depth, _size=size)


@dataclass(frozen=True, init=False)
class Parsed(Structured):
    """What `parse` gives. An index reads it, since its fields and analyzer decide the meaning."""

    text: str
    match: str
    prefix: bool
    typos: bool


def parse(
    text: str, *, match: Literal["any", "all"] = "any", prefix: bool = False, typos: bool = False
) -> Parsed:
    """The query that a person typed. Whatever is not well formed is read as plain words.

    It knows `"a phrase"`, `+must`, `-not`, `AND`, `OR`, `NOT`, brackets, `field:word`, `pre*`,
    `typo~` and `word^2`.

    Args:
        match: Whether a hit needs "any" of the unmarked words, or "all".
        prefix: Complete the last word, unless a space follows it.
        typos: Allow one edit in words of five letters or more, and two from nine.
    """
    check_text(text)
    if match not in ("any", "all"):
        raise ValueError(f"match must be 'any' or 'all', not {match!r}")
    parsed = Parsed()
    vars(parsed).update(text=text, match=match, prefix=prefix, typos=typos)
    return parsed


def check_text(text: object) -> str:
    if not isinstance(text, str):
        raise TypeError(f"a query's text must be a str, not {type(text).__name__}")
    return text
