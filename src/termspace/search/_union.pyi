from termspace._base.arrays import Bits
from termspace.postings._lists import Inverted

def add_holders(lists: Inverted, terms: list[bytes], bits: Bits) -> None: ...
