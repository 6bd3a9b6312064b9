from termspace._base.arrays import Array, Floats, Ints, Numbers

def count_terms(
    tokens: Numbers, bounds: Ints, vocabulary_size: int
) -> tuple[Ints, Numbers, Floats]: ...
def transpose(
    starts: Ints, columns: Numbers, values: Floats, cursors: Ints
) -> tuple[Numbers, Floats]: ...
def transpose_into(
    starts: Ints,
    columns: Numbers,
    values: Floats,
    first_row: int,
    cursors: Ints,
    rows: Numbers,
    moved: Array,
) -> None: ...
