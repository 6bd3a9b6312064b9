from termspace._arrays import Floats, Ints, Numbers

def count_terms(
    tokens: Numbers, bounds: Ints, vocabulary_size: int
) -> tuple[Ints, Numbers, Floats]: ...
def transpose(
    starts: Ints, columns: Numbers, values: Floats, cursors: Ints
) -> tuple[Numbers, Floats]: ...
