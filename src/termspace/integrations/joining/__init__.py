"""Joining two DataFrames on texts that are alike."""

from termspace.integrations.joining.join import fuzzy_join

__all__ = ["fuzzy_join"]
