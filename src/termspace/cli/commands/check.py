"""`termspace check`."""

import click
import numpy as np

from termspace.cli import output, sources
from termspace.errors import CorruptIndexError
from termspace.segments.snapshot import Snapshot


@click.command()
@click.argument("path", metavar="INDEX")
def command(path: str) -> None:
    """Verify an index, and exit with 1 if it is damaged.

    Every command checks the files' checksums and structure. This one also decodes all postings and
    stored texts, and checks that no two documents have one id.

    \b
    Example:
      termspace check articles.idx && echo sound
    """
    index = sources.open_saved(path)
    snapshot = index._state.snapshot
    if len(index):
        _check_ids(snapshot, path)
        if not index._state.settings.given_weights:
            _check_postings(snapshot, path)
    for part in snapshot.parts:
        if (texts := part.segment.texts) is not None:
            for first in texts.firsts[:-1].tolist():
                texts[first]  # decodes and verifies the whole block
    output.write_line(f"{path} is sound: {output.counted(len(index), 'document')}")


def _check_ids(snapshot: Snapshot, path: str) -> None:
    if len(set(snapshot.ids.take(snapshot.live).tolist())) != snapshot.documents:
        raise CorruptIndexError(f"{path} is damaged: two documents have one id")


def _check_postings(snapshot: Snapshot, path: str) -> None:
    counted = np.zeros(snapshot.span)
    for _, postings in snapshot.vocabulary.blocks():
        np.add.at(counted, postings.documents, postings.values)
    live = snapshot.live
    if not np.array_equal(counted[live], snapshot.statistics["length"].take(live)):
        raise CorruptIndexError(f"{path} is damaged: postings do not add up to documents' lengths")
