"""A query as one index reads it: a tree whose leaves are that index's terms.

A tree also holds what is found while it is matched, so it serves one thread.
"""

cimport cython
from cpython.sequence cimport PySequence_Fast_ITEMS
from libc.stdlib cimport free


@cython.final
@cython.no_gc
cdef class Node:
    def __dealloc__(self):
        free(self.variants.data)
        free(self.documents.data)
        free(self.counts.data)


cdef Node new_node(Kind kind):
    cdef Node node = Node.__new__(Node)
    node.kind, node.role, node.boost, node.field, node.position = kind, SHOULD, 1, -1, -1
    return node


cdef Node leaf(Kind kind, str name):
    cdef Node node = new_node(kind)
    node.name, node.encoded = name, name.encode("utf-8", "surrogatepass")
    node.text, node.width = node.encoded, len(node.encoded)
    return node


cdef Node parent(Kind kind, list children):
    cdef Node child, node = new_node(kind)
    node.children, node.count = children, len(children)
    node.items, node.is_union = PySequence_Fast_ITEMS(children), kind == BOOL
    for child in children:
        node.is_union &= child.role == SHOULD or child.role == BONUS
    return node


cdef Node combined(list children):
    """A BOOL of nodes that have their roles; the node itself if there is one; None for none."""
    if len(children) == 1 and (<Node> children[0]).role != MUST_NOT:
        return children[0]
    return parent(BOOL, children) if children else None
