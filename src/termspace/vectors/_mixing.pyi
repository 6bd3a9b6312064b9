from termspace._arrays import Floats, Ints, Numbers
from termspace.vectors.forward import Rows

def mix(
    recipes: Rows, vectors: Rows, kept: Rows, width: int, limit: int
) -> tuple[Ints, Numbers, Floats]: ...
