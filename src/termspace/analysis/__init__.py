"""Text to terms: the Analyzer and its compiled tokenizer."""

from termspace.analysis._reader import TermReader
from termspace.analysis.analyzer import Analyzer
from termspace.analysis.tokens import Tokens, Word

__all__ = ["Analyzer", "TermReader", "Tokens", "Word"]
