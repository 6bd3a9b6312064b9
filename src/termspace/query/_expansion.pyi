from termspace._base.arrays import Bits
from termspace.query._nodes import Node
from termspace.query._sections import Sections

def expand(node: Node, own: Sections, others: list[Sections]) -> None: ...
def find_words(
    sections: Sections, word: str, most_edits: int, allowed: Bits | None, k: int
) -> list[tuple[str, int, int]]: ...
