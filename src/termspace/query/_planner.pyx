"""Any query to its tree of nodes."""

from collections.abc import Mapping
from numbers import Integral

import numpy as np

from termspace.query._nodes cimport (
    BOOL,
    FUZZY,
    MUST,
    MUST_NOT,
    PREFIX,
    SHOULD,
    Node,
    Role,
    combined,
    parent,
)
from termspace.query._parser cimport read_typed
from termspace.query._words cimport Wording

from termspace._base.checks import check_number
from termspace.query.values import Bool, Clause, Fuzzy, Parsed, Phrase


def plan(query, Wording wording not None, bint with_pairs=False):
    """With pairs, each two neighbouring words earn a bonus as a phrase."""
    cdef Node root = node_of(query, SHOULD, wording, -1, with_pairs)
    return parent(BOOL, []) if root is None else root


cdef Node node_of(query, Role role, Wording wording, int field, bint with_pairs):
    if type(query) is Parsed:
        return read_typed(query, wording, field, with_pairs)
    if isinstance(query, str):
        return wording.text(str(query), MUST if role == MUST else SHOULD, field, with_pairs)
    if not isinstance(query, Clause):
        return of_terms(query, MUST if role == MUST else SHOULD, wording, field)
    if query.field is not None:
        field = wording.field_number(query.field)
    cdef Node node
    if isinstance(query, Bool):
        node = of_bool(query, wording, field, with_pairs)
    elif isinstance(query, Phrase):
        node = wording.phrase(str(query.text), query.slop, field)
    elif isinstance(query, Fuzzy):
        node = wording.expanded(FUZZY, str(query.text), query.edits, field)
    else:
        node = wording.expanded(PREFIX, str(query.text), 0, field)
    if node is not None:
        node.boost *= query.boost
    return node


cdef Node of_bool(query, Wording wording, int field, bint with_pairs):
    cdef list nodes = []
    cdef Node node
    cdef Role role
    for role, clauses in ((MUST, query.must), (SHOULD, query.should), (MUST_NOT, query.must_not)):
        for clause in clauses:
            node = node_of(clause, role, wording, field, with_pairs and role != MUST_NOT)
            if node is not None:
                node.role = role
                nodes.append(node)
    return combined(nodes)


cdef Node of_terms(query, Role role, Wording wording, int field):
    cdef bint is_given = isinstance(query, Mapping)
    if not is_given and not isinstance(query, (list, tuple, np.ndarray)):
        raise TypeError(f"{type(query).__name__} is not a kind of query")
    cdef list nodes = []
    cdef Node node
    for name in query:
        if not isinstance(name, str) and not (is_given and isinstance(name, Integral)):
            raise TypeError(f"the query has the term {name!r}, which is not a str")
        node = wording.terms([str(name)], role, field)
        if is_given:
            node.is_given, node.boost = True, check_number(f"the weight of {name!r}", query[name])
        nodes.append(node)
    return combined(nodes)
