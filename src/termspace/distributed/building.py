"""Building shards on the workers, and committing them with the summed statistics."""

# Much of Dask has no annotations.
# mypy: allow-untyped-calls

import errno
import logging
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from threading import Semaphore
from typing import Any, get_args

from dask.delayed import delayed
from distributed import Client, as_completed, get_worker

from termspace import storage
from termspace._base.batches import chunked
from termspace._base.machine import memory_limit
from termspace.distributed.catalog import Catalog, Shard
from termspace.distributed.leases import remove_unless_leased
from termspace.distributed.opened import minding_shards, read_shard
from termspace.distributed.sources import Input, remarks
from termspace.distributed.statistics import TermCounts
from termspace.errors import ConflictError
from termspace.indexing import building, saving
from termspace.indexing.combining import NUMBERED, id_kind, refuse_shared_ids
from termspace.indexing.settings import Settings
from termspace.indexing.state import State
from termspace.storage.bundle import random_name
from termspace.storage.commits import VACANT
from termspace.storage.durable import sync_folder
from termspace.weighting.collection import Collection
from termspace.weighting.terms import Statistic

FAN_IN = 8
BUILD_SHARE = 0.4  # of a worker's memory: Python and the input need some, and Dask pauses at 0.8

_turns: dict[str, Semaphore] = {}  # by the address of the worker


@dataclass(frozen=True)
class Addition:
    """The tasks of one build or addition, which all write under the folder `name`.

    Dask may run a task twice, even at once, so each run writes under a new name of its own.
    """

    catalog: Catalog
    name: str
    settings: Settings
    memory: int

    @property
    def home(self) -> Path:
        return self.catalog.folder / self.name

    def build_shard(self, number: int, source: Input, *partitions: Any) -> tuple[Shard, list[str]]:
        """The shard, and the reader's remarks on its file."""
        path = f"{self.name}/{number}-{random_name()[:8]}"
        folder, settings = self.catalog.folder / path, replace(self.settings, threads=1)
        turn, room = _share_of_worker()
        try:
            _must_see(self.home, "this worker")
            settings = minding_shards(self.catalog, range(0), settings)
            with turn:
                documents, columns = None, partitions
                if source.file:
                    documents = source.file.documents()
                    columns = source.file.columns(documents, bool(settings.fields))
                state, commit = building.build(
                    folder, settings, *columns, memory=min(self.memory, room)
                )
        except Exception as error:
            error.add_note(f"while building the shard of {source.label}")
            raise
        shard = Shard(
            path,
            source.label,
            commit.id,
            state.snapshot.documents,
            sum(bundle.nbytes for bundle in commit.bundles.values()),
            {name: int(Collection(state.snapshot).total(name)) for name in get_args(Statistic)},
            id_kind(state),
            state.metadata_kinds,
            sorted(state.snapshot.stemmers),
        )
        return shard, remarks(documents) if documents else []

    def count_terms(self, at: int) -> TermCounts:
        turn, _ = _share_of_worker()
        with turn:
            shard = read_shard(self.catalog.folder, self.catalog.shards[at], self.settings)
            return TermCounts.of(shard)

    def earlier_counts(self) -> TermCounts:
        return TermCounts.read(self.catalog)

    def write_counts(self, counts: TermCounts) -> tuple[str, str]:
        path = f"{self.name}/vocabulary-{random_name()[:8]}.tsbundle"
        _must_see(self.home, "this worker")
        checksum = counts.write(self.catalog.folder / path)
        sync_folder(self.home)
        return path, checksum

    def check_ids(self) -> None:
        folder, shards = self.catalog.folder, self.catalog.shards
        parts = {shard.label: read_shard(folder, shard, self.settings).parts for shard in shards}
        refuse_shared_ids(parts)


def _share_of_worker() -> tuple[Semaphore, int]:
    """What keeps this worker's builds at once to those that fit, and the bytes for each."""
    worker = get_worker()
    room = int(BUILD_SHARE * (worker.memory_manager.memory_limit or memory_limit()))
    at_once = max(1, min(worker.state.nthreads, room // building.LEAST_MEMORY))
    turn = _turns.setdefault(worker.address, Semaphore(at_once))
    return turn, max(building.LEAST_MEMORY, room // at_once)


def _must_see(path: Path, who: str) -> None:
    """`path` has a random name and another process made it, so only a shared folder has it."""
    if not path.exists():
        reason = f"the client and the workers must share the folder, but {who} cannot see"
        raise FileNotFoundError(errno.ENOENT, reason, str(path))


def add(
    client: Client, addition: Addition, inputs: Sequence[Input], advance: Callable[[int], None]
) -> Catalog:
    """Build the inputs' shards and commit them after the catalog's own, all or none."""
    old, home = addition.catalog, addition.home
    home.mkdir()
    try:
        new = _extended(client, addition, inputs, advance)
    except BaseException as error:
        shutil.rmtree(home, ignore_errors=True)
        if isinstance(error, Exception) and not old.is_new and not old.is_current():
            raise _overtaken(old) from error
        raise
    sync_folder(old.folder)
    try:
        new = new.committed()
    except ConflictError:  # after any other error, the commit may have reached the disk
        shutil.rmtree(home, ignore_errors=True)
        raise _overtaken(old) from None
    for path in new.retired:
        remove_unless_leased(old.folder / path)
    with suppress(OSError):
        home.rmdir()  # if nothing was added
    return new


def _extended(
    client: Client, addition: Addition, inputs: Sequence[Input], advance: Callable[[int], None]
) -> Catalog:
    """The catalog with the inputs' shards, whose files are all written."""
    old = addition.catalog
    if old.is_new:
        folder = old.folder / old.settings
        saving.save(State(addition.settings), folder, storage.occupant(folder, overwrite=False))
    shards = [each for each in _build_shards(client, addition, inputs, advance) if each.documents]
    new = replace(old, shards=(*old.shards, *shards))
    if shards:
        vocabulary = _join(client, replace(addition, catalog=new), len(old.shards))
        new = replace(new, vocabulary=vocabulary)
    elif old.is_new and old.id != VACANT:
        raise ValueError(f"the source has no documents, so the index in {old.folder} was kept")
    written = {f"{addition.name}/{path.name}" for path in addition.home.iterdir()}
    for path in new.paths - old.paths:
        _must_see(old.folder / path, "the client")
    return replace(new, retired=(old.retired | old.paths | written) - new.paths)


def _overtaken(catalog: Catalog) -> ConflictError:
    advice = "Build again" if catalog.is_new else "Call refresh() first"
    return ConflictError(
        f"another writer has changed {catalog.folder}; nothing was added. {advice}"
    )


def _build_shards(
    client: Client, addition: Addition, inputs: Sequence[Input], advance: Callable[[int], None]
) -> list[Shard]:
    tasks = [
        delayed(partial(addition.build_shard, number, each._replace(partitions=())), "shard")(
            *each.partitions
        )
        for number, each in enumerate(inputs)
    ]
    futures = client.compute(tasks, optimize_graph=False)
    try:
        built = {}
        for future in as_completed(futures, loop=client.loop):
            built[future.key], remarked = future.result()
            for remark in remarked:
                logging.getLogger("termspace").warning("%s", remark)
            advance(1)
        return [built[future.key] for future in futures]
    finally:
        client.cancel(futures)


def _join(client: Client, addition: Addition, first_new: int) -> tuple[str, str]:
    """Check that the shards can be one collection, and write its vocabulary."""
    catalog = addition.catalog
    catalog.metadata_kinds()
    checks = []
    if catalog.id_kind() != NUMBERED and len(catalog.shards) > 1:
        checks.append(client.submit(addition.check_ids, pure=False))
    counts = client.map(addition.count_terms, range(first_new, len(catalog.shards)), pure=False)
    if catalog.vocabulary:
        counts.append(client.submit(addition.earlier_counts, pure=False))
    while len(counts) > 1:
        counts = [client.submit(TermCounts.sum, *some) for some in chunked(counts, FAN_IN)]
    written = client.submit(addition.write_counts, counts.pop(), pure=False)
    vocabulary: tuple[str, str] = client.gather([written, *checks])[0]
    return vocabulary
