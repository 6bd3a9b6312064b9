"""All that an index is at one moment. A change makes a new state, so it is all or nothing."""

from dataclasses import field
from typing import Any

from termspace._base.light_dataclass import light_dataclass
from termspace.indexing.settings import Settings
from termspace.segments.snapshot import Snapshot


@light_dataclass
class State:
    settings: Settings
    snapshot: Snapshot = field(default_factory=Snapshot)
    next_id: int | None = 0  # None once the user has given ids
    # Kept apart from the segments, so that a filter outlives the last document with its field.
    metadata_kinds: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        vars(self)["settings"] = self.settings.minding_words(self.snapshot)

    def __reduce__(self) -> tuple[Any, ...]:
        """It may be loaded under another version of the stemmer."""
        return State, (self.settings, self.snapshot, self.next_id, self.metadata_kinds)
