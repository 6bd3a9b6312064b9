"""What a snippet marks for a structured query."""

from termspace.query._nodes import Kind, Node
from termspace.scoring.structured import WeighedTree
from termspace.search.snippets import Marks, Sequence


def label_of(node: Node) -> str:
    """A unit as it might be typed."""
    if node.kind == Kind.PHRASE:
        return f'"{" ".join(term.name for term in node.children)}"' + _leeway(node)
    return node.name + ("*" if node.kind == Kind.PREFIX else _leeway(node))


def _leeway(node: Node) -> str:
    return f"~{node.leeway}" if node.leeway else ""


def marks_of(weighed: WeighedTree, fields: list[str]) -> Marks:
    marks = Marks({}, {}, {})
    for unit in weighed.units:
        node, weights = unit.node, weighed.weights(unit)
        names = [label_of(node)] if weights else []
        if node.kind == Kind.PHRASE and weights:
            placed = [(term.name, term.position) for term in node.children]
            marks.phrases[names[0]] = Sequence(placed, node.leeway)
        elif node.kind in (Kind.PREFIX, Kind.FUZZY):
            names = node.expansion.all_terms()
        total = sum(weight for _, weight in weights)
        field = fields[node.field] if node.field >= 0 else None
        for name in names:
            marks.weights[name] = marks.weights.get(name, 0.0) + total
            marks.fields.setdefault(name, set()).add(field)
    return marks
