"""Text to terms: the Analyzer and its compiled tokenizer."""

from termspace.analysis._reader import TermReader
from termspace.analysis.analyzer import Analyzer

__all__ = ["Analyzer", "TermReader"]
