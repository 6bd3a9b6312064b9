from collections.abc import Iterable

from termspace._arrays import Array, Numbers
from termspace.postings._strings import Strings

class Joined:
    def __init__(self, arrays: Iterable[Array | Strings], dtype: type) -> None: ...
    def take(self, numbers: Numbers) -> Array: ...
