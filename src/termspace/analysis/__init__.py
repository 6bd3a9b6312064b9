"""Text to terms: the Analyzer and its compiled tokenizer."""

from termspace.analysis._reader import TermReader
from termspace.analysis.analyzer import Analyzer
from termspace.analysis.tokens import NO_WORD, Tokens, Word

__all__ = ["NO_WORD", "Analyzer", "TermReader", "Tokens", "Word"]
