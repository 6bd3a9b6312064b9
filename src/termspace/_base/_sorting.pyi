from termspace._base._strings import Strings
from termspace._base.arrays import Bools, Numbers

def sort_strings(strings: Strings) -> tuple[Numbers, Bools]: ...
