"""The release of termspace."""

__version__ = "0.1.0"
