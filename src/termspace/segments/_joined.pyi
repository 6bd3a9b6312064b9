from collections.abc import Iterable

from termspace._base._strings import Strings
from termspace._base.arrays import Array, Numbers

class Joined:
    def __init__(self, arrays: Iterable[Array | Strings], dtype: type) -> None: ...
    def take(self, numbers: Numbers) -> Array: ...
