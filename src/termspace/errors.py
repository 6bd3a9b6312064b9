"""The errors that termspace raises, besides TypeError and ValueError for bad arguments."""


class TermspaceError(Exception):
    """The base of termspace's own errors."""


class CorruptIndexError(TermspaceError):
    """A saved file is missing or damaged."""


class ConflictError(TermspaceError):
    """Going on would lose changes: another writer's commit, or this index's unsaved ones."""


class AnalyzerMismatchError(TermspaceError):
    """The analyzer at hand does not give the terms that the index was built with."""


class UnknownIdError(TermspaceError, KeyError, ValueError):
    """No live document has this id."""

    __str__ = Exception.__str__  # KeyError's would quote the message


class ReadError(TermspaceError):
    """A user's file cannot be read as documents, queries or judgments."""


class TooManyPairsError(TermspaceError, MemoryError):
    """There are more pairs than may be held at once."""


class MissingExtraError(TermspaceError, ImportError):
    """A feature needs an optional dependency that is not installed."""
