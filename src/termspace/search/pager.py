"""From a search's options to its pages, and its totals."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, Protocol

import numpy as np

from termspace._base.arrays import Bits
from termspace._base.batches import detached, map_in_order, shared_out
from termspace.query._bitmaps import count_set
from termspace.search.hits import HitSource, IndexHits
from termspace.search.pages import Layout, Page
from termspace.search.request import Filters, Request, Scope

_FILTERS = Filters.__annotations__  # the options that a scope's bits already stand for
_THREADED_FROM = 100_000  # documents
_CHUNK = 16  # queries


class Source(HitSource, Protocol):
    """What pages need of a `Searcher`."""

    @property
    def request(self) -> Callable[..., Request]: ...


class Pager:
    """Gives the page of each query that it is called with."""

    def __init__(self, searcher: Source, k: int, options: dict[str, Any], layout: Layout) -> None:
        self.searcher, self.layout = searcher, layout
        self.request = searcher.request(k, **options)
        self.scope = self.request.scope(options)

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
            vars(hits)["total"] = count_set(page.matches)
        return hits

    def each(self, queries: Iterable[Any], threads: int | None) -> Iterator[IndexHits]:
        """Threads gain only where the compiled loops outlast the Python around them. A user's
        tokenizer may need the caller's thread.
        """
        settings = self.searcher.settings
        threads = settings.threads_for(threads)
        if settings.analyzer.user_tokenizer or self.searcher.snapshot.span < _THREADED_FROM:
            threads = 1
        chunks = (chunk for _, chunk in shared_out("queries", queries, _CHUNK, threads))
        return chain.from_iterable(map_in_order(lambda some: [*map(self, some)], chunks, threads))


def total(searcher: Source, query: Any, scope: Scope) -> int:
    """The number of matches. Hits keep a `Scope`: a request would keep its caches alive."""
    allowed, options = scope
    scoring = {name: value for name, value in options.items() if name not in _FILTERS}
    request = searcher.request(0, **scoring)._replace(allowed=allowed)
    if query is not None and request.min_score == -math.inf:
        return request.read(query, False).count(allowed)
    return count_set(_matches(searcher, request, query))


def _matches(searcher: Source, request: Request, query: Any) -> Bits:
    snapshot = searcher.snapshot
    if query is None and request.min_score <= 0:
        return snapshot.packed(snapshot.is_live) if request.allowed is None else request.allowed
    if request.min_score == -math.inf:
        return request.read(query, False).matching(request.allowed)
    flags = np.zeros(snapshot.span, np.bool_)
    if query is not None:
        flags[request._replace(k=snapshot.span).run(request.prepare([query])).documents] = True
    return snapshot.packed(flags)
