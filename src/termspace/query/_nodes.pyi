from enum import IntEnum
from typing import Protocol

class Expansion(Protocol):
    def all_terms(self) -> list[str]: ...

class Kind(IntEnum):
    TERM = 0
    PHRASE = 1
    PREFIX = 2
    FUZZY = 3
    BOOL = 4

class Role(IntEnum):
    MUST = 0
    SHOULD = 1
    MUST_NOT = 2
    BONUS = 3

class Node:
    kind: Kind
    role: Role
    name: str
    children: list[Node]
    boost: float
    field: int
    position: int
    leeway: int
    is_given: bool
    is_union: bool
    commonest: str | None
    expansion: Expansion
