from termspace._base.arrays import Bytes, Floats, Ints, Numbers
from termspace.storage.bundle import Verifying

def encode_positions(starts: Ints, counts: Floats, positions: Numbers) -> tuple[Bytes, Ints]: ...

class Positions:
    def __init__(self, arrays: Verifying, terms: int) -> None: ...
