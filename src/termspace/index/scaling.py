"""The methods of `Index` that work beyond one index in memory."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from operator import length_hint
from typing import Any, Self, Unpack

from termspace._base.batches import iterate
from termspace._base.checks import local_path
from termspace._base.progress import progress_bar
from termspace.analysis import Analyzer
from termspace.index.searching import Searching
from termspace.indexing import building, combining
from termspace.indexing.folders import Folders
from termspace.indexing.settings import Settings
from termspace.indexing.state import State
from termspace.scoring.cache import DEFAULT_CACHE_BYTES
from termspace.search.hits import Batch
from termspace.search.request import Options, Query, Request
from termspace.segments.ids import Id
from termspace.weighting import Weighting


class Scaling(Searching):
    @classmethod
    def _of(cls, state: State, folders: Folders | None = None) -> Self:
        raise NotImplementedError

    @classmethod
    def build(
        cls,
        path: str | os.PathLike[str],
        documents: Iterable[Any],
        *,
        ids: Iterable[Id] | None = None,
        metadata: Iterable[Mapping[str, Any] | None] | None = None,
        overwrite: bool = False,
        notes: Mapping[str, Any] | None = None,
        memory: int = building.DEFAULT_MEMORY,
        progress: bool | None = None,
        resume: bool = True,
        analyzer: Analyzer | None = None,
        weighting: Weighting | str | None = None,
        fields: Mapping[str, int] | None = None,
        store: bool = False,
        threads: int | None = None,
        cache_bytes: int = DEFAULT_CACHE_BYTES,
    ) -> Self:
        """Index a stream of any length straight into a folder, and return the index, open.

        Args:
            overwrite: Replace an index that is in the folder, once the new one is whole.
            notes: The index's `notes`. They are read after the last document.
            memory: The bytes that the build may use, at least 128 MB. It also limits threads.
            progress: Show a bar. By default, only for long work on a terminal.
            resume: Keep an interrupted build's work, as far as digests show the same settings
                and input. The index is the same either way.

        The other arguments are those of `Index`.
        """
        settings = Settings.checked(analyzer, weighting, fields, store, False, threads, cache_bytes)
        settings = replace(settings, notes={} if notes is None else notes)
        iterate("documents", documents)  # refuses a lone string before any folder is made
        total = length_hint(documents)
        building.check_size(total)
        with progress_bar(progress, "Indexing", "documents", total) as advance:
            state, commit = building.build(
                local_path(path).resolve(),
                settings,
                State(settings).chunks(documents, ids, metadata),
                given_ids=ids is not None,
                memory=memory,
                resume=resume,
                overwrite=overwrite,
                advance=advance,
            )
        return cls._of(state, Folders.at(path, commit))

    @classmethod
    def combine(cls, indexes: Iterable[Self], *, renumber: bool = False) -> Self:
        """A new index of these ones' documents, in order, that scores as if built in one go.

        It copies only the segments with deletions, and takes the first one's default weighting.
        An id in two of them is an error; `renumber=True` makes default ids go on from those of
        the index before.
        """
        if isinstance(indexes, Searching):
            raise TypeError("indexes must be a list of indexes, not one Index")
        states = []
        for number, index in enumerate(iterate("indexes", indexes)):
            if not isinstance(index, Searching):
                raise TypeError(f"index {number} is {type(index).__name__}, not an Index")
            states.append(index._state)
        if not states:
            raise ValueError("combine needs at least one index")
        return cls._of(combining.combine(states, renumber))

    def search_stream(
        self,
        queries: Iterable[Query],
        k: int = 10,
        *,
        threads: int | None = None,
        progress: bool | None = None,
        **options: Unpack[Options],
    ) -> Iterator[Batch]:
        """`search_batch` in bounded memory: a `Batch` for each next chunk of the queries.

        All chunks come from the index as it is at this call.
        """
        state = self._state
        chunks = Request(state, k, **options).run_chunks(queries, threads)
        total = length_hint(queries)

        def batches() -> Iterator[Batch]:
            with progress_bar(progress, "Searching", "queries", total) as advance:
                for chunk in chunks:
                    advance(len(chunk[0]))
                    yield Batch(state, [chunk])

        return batches()
