from termspace._base.arrays import Ints, Numbers, Scores
from termspace.segments.forward import Rows
from termspace.similarity.matrix import Columns

def best_products(
    rows: Rows, columns: Columns, span: int, k: int, min_score: float
) -> tuple[Ints, Numbers, Scores]: ...
