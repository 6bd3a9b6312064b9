import numpy as np
from numpy.typing import NDArray

from termspace._base.arrays import Floats, Ints, Numbers, Scores

def padded(clusters: int) -> int: ...

class Sparse:
    def __init__(self, starts: Ints, terms: Numbers, weights: Scores) -> None: ...

def add_cosines(rows: Sparse, columns: Sparse, document: int, cosines: Scores) -> None: ...

class Sums:
    norms: Floats
    def __init__(
        self, common: Sparse, rare: Sparse, labels: NDArray[np.int32], count: int
    ) -> None: ...
    def best_moves(
        self, common: Sparse, rare: Sparse, first: int, last: int
    ) -> tuple[NDArray[np.int32], Floats, Floats]: ...
