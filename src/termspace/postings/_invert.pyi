from termspace._arrays import Floats, Ints, Numbers

def count_terms(
    tokens: Numbers, bounds: Ints, repeats: Floats, vocabulary_size: int
) -> tuple[Ints, Numbers, Floats]: ...
def summarise(
    starts: Ints, values: Floats, columns: Numbers, width: int
) -> tuple[Floats, Floats, Ints]: ...
def transpose(
    starts: Ints, columns: Numbers, values: Floats, cursors: Ints
) -> tuple[Numbers, Floats]: ...
