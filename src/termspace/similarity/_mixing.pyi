from termspace._base.arrays import Floats, Ints, Numbers
from termspace.segments.forward import Rows

def mix(
    recipes: Rows, vectors: Rows, kept: Rows, width: int, limit: int
) -> tuple[Ints, Numbers, Floats]: ...
