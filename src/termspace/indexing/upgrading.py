"""Rebuilding a saved index from its stored text, with all that a new one would have."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from termspace._base.arrays import Ints
from termspace.analysis.tokens import Tokenizer
from termspace.columns.table import MetadataTable
from termspace.errors import CorruptIndexError
from termspace.indexing import building, saving
from termspace.indexing.chunks import Chunk, read_chunks
from termspace.indexing.staging import staging_in
from termspace.indexing.state import State
from termspace.segments.segment import blaming
from termspace.segments.snapshot import Snapshot
from termspace.segments.stored import StoredTexts
from termspace.storage import Commit
from termspace.weighting import DEFAULT

_BLOCKS_AT_ONCE = 16


def read(folder: Path, tokenizer: Tokenizer | None) -> tuple[State, Commit]:
    """The index to upgrade. It has its documents, but perhaps not their postings."""
    state, commit = saving.load(folder, tokenizer, DEFAULT, postings=False)
    if not state.settings.store:
        raise ValueError(
            f"{folder} keeps no stored text to rebuild it from, and is unchanged; "
            "it still opens as it is, or you can index its source again"
        )
    return state, commit


def upgrade(
    old: State,
    commit: Commit,
    *,
    positions: bool,
    memory: int,
    threads: int | None,
    advance: Callable[[int], None],
) -> None:
    """Replace that commit, unless another writer has done so meanwhile."""
    settings = replace(
        old.settings,
        analyzer=old.settings.analyzer.upgraded(),
        other_stemmers=frozenset(),
        positions=bool(positions),
        sections=True,
        saved_weighting=commit.content["weighting"],  # a user's model need not be at hand
        threads=threads,
    )
    budget = building.Budget.of(memory, settings.build_threads())
    with staging_in(commit.folder, settings) as staging:
        building.stage(staging, settings, budget, _chunks(old.snapshot, commit), True, advance)
        new = replace(old, settings=settings, snapshot=Snapshot(staging.parts))
        with blaming(commit.folder):
            saving.check_agreement(new)
        saving.save(new, commit.folder, commit)


def _chunks(snapshot: Snapshot, commit: Commit) -> Iterator[Chunk]:
    first = 0
    for part in snapshot.parts:
        segment, live = part.segment, np.delete(np.arange(len(part.segment)), part.deleted)
        if segment.texts is None:
            raise CorruptIndexError(f"{commit.folder} is damaged: a segment lacks its stored text")
        for chunk in read_chunks(_documents(segment.texts, live), None, None):
            numbers = live[chunk.first :][: len(chunk.documents)]
            keep = np.zeros(len(segment), np.bool_)
            keep[numbers] = True
            metadata = MetadataTable.concatenate([(segment.metadata, keep)])
            yield Chunk(first + chunk.first, chunk.documents, segment.ids.take(numbers), metadata)
            for bundle in commit.bundles.values():
                bundle.release_pages()
        first += len(part)


def _documents(texts: StoredTexts, live: Ints) -> Iterator[object]:
    for some in np.split(live, live.searchsorted(texts.firsts[::_BLOCKS_AT_ONCE])):
        yield from texts.take(some)
