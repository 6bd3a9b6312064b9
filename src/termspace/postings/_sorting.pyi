from termspace._arrays import Bools, Numbers
from termspace.postings._strings import Strings

def sort_strings(strings: Strings) -> tuple[Numbers, Bools]: ...
