from termspace._base.arrays import Bits, Numbers
from termspace.postings._lists import Inverted

class LiveLists:
    lists: Inverted
    bits: Bits | None
    def __init__(
        self, lists: Inverted, deleted: Numbers, earlier: LiveLists | None = None
    ) -> None: ...
