"""The shards that a worker's process has open."""

import threading
from collections.abc import Hashable, Iterator
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple
from weakref import WeakValueDictionary

from termspace._base.lazy import remember
from termspace.distributed.catalog import Catalog, Shard
from termspace.distributed.leases import Lease
from termspace.distributed.statistics import SharedCollection
from termspace.errors import ConflictError, CorruptIndexError
from termspace.indexing import saving
from termspace.indexing.combining import NUMBERED, shifted
from termspace.indexing.settings import Settings
from termspace.indexing.state import State
from termspace.search.searcher import Searcher
from termspace.segments.snapshot import Snapshot

KEPT_GROUPS = 4


class _Group(NamedTuple):
    catalog: Catalog
    searcher: Searcher
    shards: list[Snapshot]  # keeps them in `_shards`


_opening = threading.Lock()
_groups: dict[Hashable, _Group] = {}
_shards: "WeakValueDictionary[Hashable, Snapshot]" = WeakValueDictionary()


def read_shard(folder: Path, shard: Shard, settings: Settings) -> Snapshot:
    """Map a shard."""
    path = folder / shard.path
    lease = Lease(path)
    try:
        state, loaded = saving.load(path, settings.analyzer.user_tokenizer, settings.weighting)
        lease.keep_while_mapped(loaded.bundles.values())
        if loaded.id != shard.commit:
            raise CorruptIndexError(f"it has been changed since it joined {folder}")
    except (CorruptIndexError, FileNotFoundError, NotADirectoryError) as error:
        raise CorruptIndexError(f"{shard.label} cannot be read: {error}") from error
    return state.snapshot


def minding_shards(catalog: Catalog, own: range, settings: Settings) -> Settings:
    """If any shard had another stemmer than this process, words are looked up in all of them."""
    stemmers = {version for shard in catalog.shards for version in shard.stemmers}
    if not stemmers or stemmers == {settings.analyzer.stemmer_version}:
        return settings
    rest = (shard for at, shard in enumerate(catalog.shards) if at not in own)
    others = tuple(read_shard(catalog.folder, shard, settings) for shard in rest)
    return replace(settings, other_shards=others).minding_words(Snapshot(()))


def open_group(catalog: Catalog, group: range, settings: Settings) -> Searcher:
    """Some adjacent shards as one searcher, which scores by the statistics of all."""
    key = catalog.folder, catalog.id, group, settings.cache_bytes
    with _opening:
        try:
            found = remember(_groups, key, lambda: _open(catalog, group, settings), KEPT_GROUPS)
        except (CorruptIndexError, OSError) as error:  # NFS calls a deleted file stale
            if catalog.is_current():
                raise
            raise ConflictError(
                f"another writer has changed {catalog.folder}; call refresh() and search again"
            ) from error
        _forget(catalog.folder, but=catalog.id)
    return found.searcher


def _open(catalog: Catalog, group: range, settings: Settings) -> _Group:
    firsts = [0, *accumulate(shard.documents for shard in catalog.shards)]
    shards = [_shard(catalog.folder, catalog.shards[at], firsts[at], settings) for at in group]
    snapshot = Snapshot(part for shard in shards for part in shard.parts)
    state = State(
        minding_shards(catalog, group, settings), snapshot, None, catalog.metadata_kinds()
    )
    if len(group) == len(catalog.shards):
        return _Group(catalog, Searcher(state), shards)

    def others() -> Iterator[Snapshot]:
        rest = (shard for at, shard in enumerate(catalog.shards) if at not in group)
        return (read_shard(catalog.folder, shard, settings) for shard in rest)

    return _Group(catalog, Searcher(state, SharedCollection(snapshot, catalog, others)), shards)


def _shard(folder: Path, shard: Shard, first: int, settings: Settings) -> Snapshot:
    """Every shard numbers its documents from 0; its place in the catalog gives their ids."""
    key = folder, shard.commit
    snapshot = _shards.get(key)
    if snapshot is None:
        parts = read_shard(folder, shard, settings).parts
        snapshot = _shards[key] = Snapshot(shifted(parts, first * (shard.id_kind == NUMBERED)))
    return snapshot


def _forget(folder: Path, but: str | None) -> None:
    for key, group in list(_groups.items()):
        if group.catalog.folder == folder and group.catalog.id != but:
            del _groups[key]


def close_folder(folder: Path) -> None:
    with _opening:
        _forget(folder, but=None)
