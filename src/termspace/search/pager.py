"""From a search's options to its pages, and its totals."""

import math
from collections.abc import Callable, Iterable
from typing import Any, Protocol

import numpy as np

from termspace._base.arrays import Bits
from termspace._base.batches import detached
from termspace.search._union import add_holders
from termspace.search.hits import HitSource, IndexHits, Scope
from termspace.search.pages import Layout, Page
from termspace.search.request import Request
from termspace.segments.snapshot import Snapshot

_FILTERS = ("where", "ids", "require", "exclude")  # which a request has turned into bits


class Source(HitSource, Protocol):
    """What pages need of a `Searcher`."""

    @property
    def request(self) -> Callable[..., Request]: ...

    def matching(self, query: Any, allowed: Bits | None = None) -> Bits: ...


class Pager:
    """Gives the page of each query that it is called with."""

    def __init__(self, searcher: Source, k: int, options: dict[str, Any], layout: Layout) -> None:
        self.searcher, self.layout = searcher, layout
        self.request = searcher.request(k, **options)
        self.scope = self.request.allowed, options

    def __call__(self, query: Any) -> IndexHits:
        layout, query = self.layout, detached(query)
        page = Page(
            self.request, layout, query, lambda: _matches(self.searcher, self.request, query)
        )
        numbers, scores = page.hits()
        hits = IndexHits(
            self.searcher, numbers[layout.offset :], scores[layout.offset :], query, self.scope
        )
        vars(hits).update(offset=layout.offset, facets=page.facets())
        if "matches" in vars(page):
            vars(hits)["total"] = _count(page.matches)
        return hits


def total(searcher: Source, query: Any, scope: Scope) -> int:
    """Hits keep a `Scope`, since a request would keep its scorer's caches alive."""
    allowed, options = scope
    scoring = {name: value for name, value in options.items() if name not in _FILTERS}
    return _count(
        _matches(searcher, searcher.request(0, **scoring)._replace(allowed=allowed), query)
    )


def holding_any(snapshot: Snapshot, terms: Iterable[str] | None) -> Bits:
    """The live documents that hold one of the terms; given None, all of them."""
    if terms is None or not snapshot.parts:
        return snapshot.packed(snapshot.is_live)
    encoded, each = [term.encode("utf-8", "surrogatepass") for term in terms], []
    for part in snapshot.parts:
        bits = np.zeros(-(-len(part.segment) // 16), np.uint16)
        add_holders(part.segment.lists, encoded, bits)
        each.append(bits if part.lists.bits is None else bits & part.lists.bits)
    return np.concatenate(each)


def _count(bits: Bits) -> int:
    whole = len(bits) & -4
    words = bits[:whole].view(np.uint64), bits[whole:]
    return sum(int(np.bitwise_count(each).sum(dtype=np.uint32)) for each in words)


def _matches(searcher: Source, request: Request, query: Any) -> Bits:
    snapshot = searcher.snapshot
    if request.min_score == -math.inf or (query is None and request.min_score <= 0):
        return searcher.matching(query, request.allowed)
    flags = np.zeros(snapshot.span, np.bool_)
    if query is not None:
        flags[request._replace(k=snapshot.span).run(request.prepare([query])).documents] = True
    return snapshot.packed(flags)
