"""Users' files as documents, queries and judgments."""

from typing import TYPE_CHECKING

from termspace._base.lazy import lazy_names

if TYPE_CHECKING:
    from termspace.readers.columns import Columns
    from termspace.readers.documents import Batch, Documents, Record, read_documents
    from termspace.readers.formats import FORMATS
    from termspace.readers.judgments import read_judgments
    from termspace.readers.metadata import KINDS
    from termspace.readers.queries import read_queries
    from termspace.readers.source import Chosen, Place, Skipped
else:  # so that reading queries imports nothing of documents
    __getattr__ = lazy_names(
        globals(),
        {
            "columns": ("Columns",),
            "documents": ("Batch", "Documents", "Record", "read_documents"),
            "formats": ("FORMATS",),
            "judgments": ("read_judgments",),
            "metadata": ("KINDS",),
            "queries": ("read_queries",),
            "source": ("Chosen", "Place", "Skipped"),
        },
    )

__all__ = [
    "FORMATS",
    "KINDS",
    "Batch",
    "Chosen",
    "Columns",
    "Documents",
    "Place",
    "Record",
    "Skipped",
    "read_documents",
    "read_judgments",
    "read_queries",
]


def __dir__() -> list[str]:
    return sorted({*__all__, *globals()})
