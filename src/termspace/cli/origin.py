"""How an index's source was read, kept in its notes so that `add` reads the next one alike."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from termspace.cli.sources import Reading
from termspace.index import Index
from termspace.index.state import State

if TYPE_CHECKING:
    from termspace.readers import Batch

# These describe the columns. An encoding or a sheet describes just one file.
_FLAGS = {"id": "--id", "text": "--text", "decimal": "--decimal", "date_format": "--date-format"}


class Tally:
    """Counts the records that pass, and those among them that had no id."""

    def __init__(self) -> None:
        self.records = self.numbered = 0

    def watch(self, batches: Iterable["Batch"]) -> Iterator["Batch"]:
        for batch in batches:
            self.records += len(batch)
            self.numbered += len(batch) * batch.numbered
            yield batch

    @property
    def all_numbered(self) -> bool:
        return self.numbered == self.records


def remember(index: Index, **notes: Any) -> None:
    def noted(state: State) -> State:
        settings = replace(state.settings, notes={**state.settings.notes, **notes})
        return replace(state, settings=settings)

    index._change(noted)


def choices(reading: Reading) -> dict[str, Any]:
    return {key: reading.given[key] for key in _FLAGS if key in reading.given}


def recalled(index: Index, reading: Reading) -> Reading:
    """The index's choices, for the options that `reading` does not give."""
    noted = choices(Reading(index._state.settings.notes.get("reading", {})))
    return Reading({key: value for key, value in noted.items() if key not in reading.given})


def flags(reading: Reading) -> str:
    return " and ".join(_FLAGS[key] for key in choices(reading))


def has_own_ids(index: Index) -> bool:
    """A reader's numbers are given ids to the index, so only the notes can tell them apart."""
    state = index._state
    return state.next_id is None and not state.settings.notes.get("numbered")
