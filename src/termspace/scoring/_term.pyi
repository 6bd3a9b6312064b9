from termspace._base.arrays import Floats, Ints, Numbers

class Term:
    name: str
    df: float
    cf: float

class Arena:
    bytes: int

def prepare(
    names: list[str],
    starts: Ints,
    documents: Numbers,
    weights: Floats,
    df: Floats,
    cf: Floats,
    span: int,
    arena: Arena,
    into: dict[str, Term],
) -> bool: ...
