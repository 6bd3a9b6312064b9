"""`Index`: making, changing and saving one. Its other methods come from the classes beside it."""

import copy
import os
import threading
import weakref
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, Self

from termspace._base.checks import check_integer
from termspace.analysis import Analyzer
from termspace.analysis.tokens import Tokenizer
from termspace.errors import ConflictError
from termspace.index.comparing import Comparing
from termspace.index.expanding import Expanding
from termspace.index.inspecting import Inspecting
from termspace.index.scaling import Scaling
from termspace.index.vectorising import Vectorising
from termspace.indexing import saving
from termspace.indexing.folders import Folders
from termspace.indexing.settings import Settings
from termspace.indexing.state import State
from termspace.scoring.cache import DEFAULT_CACHE_BYTES
from termspace.search.hits import stored_document, stored_metadata
from termspace.segments.ids import Id, Ids, kind_of
from termspace.weighting import Weighting, resolve

Metadata = Iterable[Mapping[str, Any] | None]

_indexes: "weakref.WeakSet[Index]" = weakref.WeakSet()


def _renew_locks() -> None:
    """A forked child has no other threads, so a lock that one of them held would never open."""
    for index in _indexes:
        index._writing = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_locks)


class Index(Inspecting, Comparing, Expanding, Vectorising, Scaling):
    """An exact, changeable search index, safe to use from many threads.

    Args:
        documents: Any iterable of strings or of token lists; with `fields`, of mappings.
        ids: All str or all int. By default documents are numbered from 0.
        metadata: For each document, a mapping of values to filter by.
        analyzer: How text becomes terms.
        weighting: The default for searches; by default, `BM25()`.
        fields: Each field's weight, as in `{"title": 3, "text": 1}`.
        store: Keep the documents, compressed, for `hit.text` and snippets.
        threads: For builds and batches. By default, every CPU.
        cache_bytes: The most memory that prepared terms may keep.
    """

    def __init__(
        self,
        documents: Iterable[Any] = (),
        *,
        ids: Iterable[Id] | None = None,
        metadata: Metadata | None = None,
        analyzer: Analyzer | None = None,
        weighting: Weighting | str | None = None,
        fields: Mapping[str, int] | None = None,
        store: bool = False,
        threads: int | None = None,
        cache_bytes: int = DEFAULT_CACHE_BYTES,
    ) -> None:
        settings = Settings.checked(analyzer, weighting, fields, store, False, threads, cache_bytes)
        self.__setstate__((State(settings).add(documents, ids, metadata), Folders()))

    @classmethod
    def _of(cls, state: State, folders: Folders | None = None) -> Self:
        index = cls.__new__(cls)
        index.__setstate__((state, folders or Folders()))
        return index

    def __getstate__(self) -> tuple[State, Folders]:
        with self._writing:
            return self._state.purged(), replace(self._folders, commits={**self._folders.commits})

    def __setstate__(self, values: tuple[State, Folders]) -> None:
        self._state, self._folders = values
        self._writing = threading.RLock()
        _indexes.add(self)

    def _change(self, change: Callable[[State], State]) -> None:
        with self._writing:
            old = self._state
            new = change(old)
            if self._state is not old:
                raise ConflictError("the index was changed by the very iterable being added to it")
            self._folders.unsaved |= new is not old
            self._move_to(new)

    def _move_to(self, state: State) -> bool:
        old, self._state = self._state, state
        if state is not old:
            old.retire()
        return state is not old

    def add(
        self,
        documents: Iterable[Any],
        *,
        ids: Iterable[Id] | None = None,
        metadata: Metadata | None = None,
    ) -> None:
        """Add documents, all or none. An id that is in the index already is an error."""
        self._change(lambda state: state.add(documents, ids, metadata))

    def upsert(
        self, documents: Iterable[Any], *, ids: Iterable[Id], metadata: Metadata | None = None
    ) -> None:
        """Add documents, deleting any with the same ids, metadata and all."""
        self._change(lambda state: state.add(documents, ids, metadata, upsert=True))

    def delete(self, ids: Iterable[Id]) -> None:
        """Delete documents, all or none. An unknown id is an error."""
        self._change(lambda state: state.delete(ids))

    def compact(self) -> None:
        """Merge segments now, dropping deleted data. The next `save` purges the folder of it."""
        with self._writing:
            self._change(State.compacted)
            self._folders.compacted = True

    @property
    def analyzer(self) -> Analyzer:
        return self._state.settings.analyzer

    @property
    def weighting(self) -> Weighting:
        """The default for searches. It can be set, and is saved."""
        return self._state.settings.weighting

    @weighting.setter
    def weighting(self, weighting: Weighting | str) -> None:
        def chosen(state: State) -> State:
            model = state.settings.model(resolve(weighting))
            settings = replace(state.settings, weighting=model, saved_weighting=None)
            return replace(state, settings=settings)

        self._change(chosen)

    @property
    def notes(self) -> dict[str, Any]:
        """A copy of your own JSON values, which are saved with the index. Assign to change them."""
        return copy.deepcopy(dict(self._state.settings.notes))

    @notes.setter
    def notes(self, notes: Mapping[str, Any]) -> None:
        self._change(lambda state: replace(state, settings=state.settings.noted(notes)))

    @property
    def fields(self) -> dict[str, int] | None:
        fields = self._state.settings.fields
        return None if fields is None else dict(fields)

    @property
    def store(self) -> bool:
        return self._state.settings.store

    @property
    def ids(self) -> Any:
        """The live documents' ids as an array, in the order in which they were added."""
        snapshot = self._state.snapshot
        return snapshot.ids.take(snapshot.live)

    def __len__(self) -> int:
        return self._state.snapshot.documents

    def __iter__(self) -> Any:
        return iter(self.ids.tolist())

    def __contains__(self, id: object) -> bool:
        kind = kind_of(id)
        if kind is None or (kind is int and not -(2**63) <= id < 2**63):  # type: ignore[operator]
            return False
        return bool(self._state.snapshot.locate(Ids.of([id]))[0] >= 0)

    def __getitem__(self, id: Id) -> Any:
        """The document as it was given, from an index built with `store=True`."""
        state = self._state
        return stored_document(state, int(state.snapshot.numbers([id])[0]))

    def metadata(self, id: Id) -> dict[str, Any]:
        state = self._state
        return stored_metadata(state, int(state.snapshot.numbers([id])[0]))

    def __repr__(self) -> str:
        return f"<Index of {len(self):,} documents>"

    def save(self, path: str | os.PathLike[str] | None = None, *, overwrite: bool = False) -> None:
        """Commit to a folder atomically, writing only what it lacks.

        Without a path, this is the folder that the index was opened from, or first saved to.
        If another writer has saved there since, ConflictError is raised and nothing is lost.
        Replacing an index that this one never read needs `overwrite=True`.
        """
        with self._writing:
            self._move_to(self._folders.save(self._state, path, overwrite))

    @classmethod
    def open(
        cls,
        path: str | os.PathLike[str],
        *,
        tokenizer: Tokenizer | None = None,
        weighting: Weighting | str | None = None,
        threads: int | None = None,
        cache_bytes: int = DEFAULT_CACHE_BYTES,
    ) -> Self:
        """Check and memory-map a saved index. Files hold no code, so give your own again."""
        model = None if weighting is None else resolve(weighting)
        state, commit = saving.load(path, tokenizer, model)
        threads = None if threads is None else check_integer("threads", threads, 1)
        cache_bytes = check_integer("cache_bytes", cache_bytes, 0)
        state = saving.localised(state, commit, model, threads, cache_bytes)
        return cls._of(state, Folders.at(path, commit))

    def refresh(self, *, discard: bool = False) -> bool:
        """Move to the folder's latest commit, and return whether that changed anything.

        With unsaved changes this raises ConflictError, unless told to `discard` them.
        """
        with self._writing:
            return self._move_to(self._folders.refresh(self._state, discard))
