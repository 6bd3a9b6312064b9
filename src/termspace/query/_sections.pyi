from termspace.indexing.settings import Settings
from termspace.segments.snapshot import Snapshot

class Sections:
    def __init__(
        self, snapshot: Snapshot, settings: Settings, field_weights: tuple[float, ...] | None
    ) -> None: ...
