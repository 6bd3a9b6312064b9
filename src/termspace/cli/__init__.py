"""The command line: argument handling and printing only."""

from termspace.cli.app import main

__all__ = ["main"]
