from termspace._arrays import Array, Floats, Ints, Numbers

def scatter(
    starts: Ints,
    documents: Numbers,
    values: Floats,
    first_term: int,
    cursors: Ints,
    row_terms: Numbers,
    row_values: Array,
) -> None: ...
