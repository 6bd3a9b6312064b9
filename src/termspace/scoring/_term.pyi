from termspace._arrays import Floats, Ints, Numbers

class Term:
    name: str
    df: float
    cf: float
    bytes: int
    last_used: int

def prepare(
    names: list[str], starts: Ints, documents: Numbers, weights: Floats, df: Floats, cf: Floats, span: int
) -> dict[str, Term] | None: ...
