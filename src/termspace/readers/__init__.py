"""Users' files as documents, queries and judgments."""

from termspace.readers.columns import Columns
from termspace.readers.documents import Batch, Documents, Record, read_documents
from termspace.readers.formats import FORMATS
from termspace.readers.judgments import read_judgments
from termspace.readers.metadata import KINDS
from termspace.readers.queries import read_queries
from termspace.readers.source import Chosen, Place, Skipped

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
