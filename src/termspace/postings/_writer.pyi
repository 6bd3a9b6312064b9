from termspace._base.arrays import Bytes, Floats, Ints, Numbers, Scores

MAX_DOCUMENTS: int

def encode_lists(
    starts: Ints, documents: Numbers, values: Floats, heights: Scores, span: int, weighted: bool
) -> tuple[Bytes, Ints]: ...
