from collections.abc import Iterable

from termspace._base._strings import Strings
from termspace._base.arrays import Array, Numbers
from termspace.storage._pieces import Pieces

class Joined:
    def __init__(
        self,
        arrays: Iterable[Array | Strings | range],
        dtype: type,
        files: Iterable[Pieces | None] = (),
    ) -> None: ...
    def take_encoded(self, numbers: Numbers) -> Array | Strings: ...
    def take(self, numbers: Numbers) -> Array: ...
