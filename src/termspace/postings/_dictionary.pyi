from termspace._base._strings import Strings
from termspace._base.arrays import Array, Ints

def encode_dictionary(terms: Strings, df: Ints, sizes: Ints) -> dict[str, Array]: ...
