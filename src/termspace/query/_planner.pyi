from termspace.query._nodes import Node
from termspace.query._words import Wording

def plan(query: object, wording: Wording, with_pairs: bool = False) -> Node: ...
