"""What a snippet marks for a query."""

from collections.abc import Iterator
from typing import NamedTuple

from termspace.analysis.tokens import Word
from termspace.query._nodes import Kind, Node
from termspace.scoring.structured import WeighedTree


class Sequence(NamedTuple):
    """A phrase's terms, each with its position."""

    terms: list[tuple[str, int]]
    slop: int

    def spans(self, words: list[Word]) -> Iterator[tuple[int, int]]:
        """Where it stands among some words, each term being taken as early as it can be."""
        placed = {(term, word.position): word for word in words for term in word.terms}
        (first, origin), *rest = self.terms
        for start in (word for word in words if first in word.terms):
            shift, end = start.position - origin, start.end
            latest = shift + self.slop
            for term, position in rest:
                while shift <= latest and (term, position + shift) not in placed:
                    shift += 1
                if shift > latest:
                    break
                end = placed[term, position + shift].end
            else:
                yield start.start, end


class Marks(NamedTuple):
    weights: dict[str, float]  # of terms, and of phrases by their labels
    phrases: dict[str, Sequence]


def label_of(node: Node) -> str:
    """A unit as it might be typed."""
    if node.kind == Kind.PHRASE:
        return f'"{" ".join(term.name for term in node.children)}"' + _leeway(node)
    return node.name + ("*" if node.kind == Kind.PREFIX else _leeway(node))


def _leeway(node: Node) -> str:
    return f"~{node.leeway}" if node.leeway else ""


def marks_of(weighed: WeighedTree) -> Marks:
    marks = Marks({}, {})
    for unit, terms in weighed.units:
        node, weights = unit.node, weighed.weights(unit, terms)
        names = [label_of(node)] if weights else []
        if node.kind == Kind.PHRASE and weights:
            placed = [(term.name, term.position) for term in node.children]
            marks.phrases[names[0]] = Sequence(placed, node.leeway)
        elif node.kind in (Kind.PREFIX, Kind.FUZZY):
            names = node.expansion.all_terms()
        total = sum(weight for _, weight in weights)
        for name in names:
            marks.weights[name] = marks.weights.get(name, 0.0) + total
    return marks
