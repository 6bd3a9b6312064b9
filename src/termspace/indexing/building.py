"""Building straight into a folder, within a budget of memory."""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from termspace import storage
from termspace._base.checks import check_integer
from termspace._base.machine import memory_limit
from termspace.columns.table import kinds_with
from termspace.indexing import saving
from termspace.indexing.chunks import Chunk, build_parts
from termspace.indexing.merge_policy import groups
from termspace.indexing.repeats import find_repeat
from termspace.indexing.settings import Settings
from termspace.indexing.staging import Staging, chunk_digest, staging_in
from termspace.indexing.state import State
from termspace.indexing.writer import Writer, inverter_for, merger_for
from termspace.segments.snapshot import MAX_DOCUMENTS, Part, Snapshot
from termspace.storage import Commit, layout

LEAST_MEMORY = 128 * 10**6
THREAD_BYTES = 108 * 10**6  # one thread's chunks in flight, and the arrays that invert them
MERGE_COPIES = 5  # a merge's parts, its result twice, the sorted vocabulary, and the heap's holes

Digested = Iterator[tuple[Chunk, str]]
Begun = list[tuple[Part, list[str]]]  # the start of a staged segment, with its chunks' digests


class Budget(NamedTuple):
    threads: int
    segment_bytes: int

    @staticmethod
    def of(memory: int, threads: int) -> "Budget":
        memory = check_integer("memory, in bytes,", memory, LEAST_MEMORY)
        memory = max(LEAST_MEMORY, min(memory, memory_limit() // 2))
        threads = max(1, min(threads, memory // (2 * THREAD_BYTES)))
        reserved = (threads + (threads > 1)) * THREAD_BYTES  # a pool queues chunks, too
        return Budget(threads, (memory - reserved) // MERGE_COPIES)


def check_size(documents: int) -> None:
    if documents > MAX_DOCUMENTS:
        raise ValueError(
            f"an index holds at most {MAX_DOCUMENTS:,} documents; termspace.distributed holds more"
        )


def build(
    folder: Path,
    settings: Settings,
    documents: Any,
    ids: Any,
    metadata: Any,
    *,
    memory: int,
    resume: bool = False,
    overwrite: bool = False,
    advance: Callable[[int], None] = lambda documents: None,
) -> tuple[State, Commit]:
    budget = Budget.of(memory, settings.build_threads())
    chunks, given_ids = Writer(State(settings)).chunks(documents, ids, metadata), ids is not None
    base = storage.occupant(folder, overwrite)
    with staging_in(folder, settings) as staging:
        stage(staging, settings, budget, chunks, resume, advance)
        parts = staging.parts
        if given_ids and (repeat := find_repeat(parts, budget.segment_bytes, staging.folder)):
            raise _repeated(repeat.id, sum(map(len, parts[: repeat.second])) + repeat.place)
        snapshot = Snapshot(parts)
        kinds = kinds_with({}, (part.segment.metadata for part in parts))
        settings = settings.noted(settings.notes)
        state = State(settings, snapshot, None if given_ids and parts else snapshot.span, kinds)
        saving.refuse_emptying(state, base)
        commit = saving.save(state, folder, base)
    for bundle in commit.bundles.values():
        bundle.path = layout.bundle_path(folder, bundle.name)
    return state, commit


def stage(
    staging: Staging,
    settings: Settings,
    budget: Budget,
    chunks: Iterator[Chunk],
    resume: bool,
    advance: Callable[[int], None],
) -> None:
    """Make the chunks into `staging.parts`."""
    rest, begun = _digested(chunks, advance), Begun()
    if resume:
        rest, begun = _resume(staging, rest)
    staging.sweep()
    _stage(staging, settings, budget, begun, rest)


def _repeated(id: object, position: int) -> ValueError:
    return ValueError(f"the id {id!r} is repeated, at document {position}")


def _digested(
    chunks: Iterator[Chunk], advance: Callable[[int], None]
) -> Iterator[tuple[Chunk, str]]:
    for chunk in chunks:
        check_size(chunk.first + len(chunk.documents))
        yield chunk, chunk_digest(chunk)
        advance(len(chunk.documents))


def _resume(staging: Staging, rest: Digested) -> tuple[Digested, Begun]:
    """Keep staged work for as long as the input repeats it. Returns the input beyond that."""
    while earlier := staging.earlier():
        (record, part), documents = earlier, 0
        for number, expected in enumerate(record.chunks):
            found = next(rest, None)
            if found is None or found[1] != expected:
                # The chunks that matched have been consumed and cannot be read again.
                # They are the start of the staged segment, so keep that much of it.
                start = part.without(np.arange(documents, len(part), dtype=np.uint32))
                begun = [(start, record.chunks[:number])] if documents else []
                return chain([found] if found else [], rest), begun
            documents += len(found[0].documents)
        staging.keep(record, part)
    return rest, []


def _stage(
    staging: Staging, settings: Settings, budget: Budget, begun: Begun, rest: Digested
) -> None:
    """Gather the drafts of chunks, and stage them as one segment whenever they fill the budget."""
    digests = deque(each for _, each in begun)

    def chunks() -> Iterator[Chunk]:
        for chunk, digest in rest:
            digests.append([digest])
            yield chunk

    merger = merger_for(settings)._replace(threads=budget.threads)
    drafts = build_parts(
        chunks(), inverter_for(settings), store=settings.store, threads=budget.threads
    )
    for group in groups(chain((part for part, _ in begun), drafts), budget.segment_bytes):
        merged = merger.merged(group, staging.parts)
        sources = [digest for _ in group for digest in digests.popleft()]
        group.clear()
        ids = merged.segment.ids
        if (at := ids.first_repeat()) is not None:
            raise _repeated(ids[at], sum(map(len, staging.parts)) + at)
        staging.write(merged, sources)
        del merged, ids  # before the next is gathered
