"""Telling the user what reading chose, left out or doubted."""

from collections.abc import Iterable

from termspace.cli.output import counted, say
from termspace.readers import Columns, Documents
from termspace.readers.columns import matching
from termspace.readers.source import Unreadable

_NAMES_SHOWN = 20


def report(documents: Documents, in_full: bool = False) -> None:
    """Files that were meant to be read are each named. The others are counted, unless `in_full`."""
    choices = ((path, f"{subject}: {choice}") for path, subject, choice in documents.chosen)
    for choice, paths in _grouped(choices).items():
        say(f"{_some(paths)}: {choice}")
    named = [each for each in documents.skipped if in_full or isinstance(each, Unreadable)]
    others = _grouped(set(documents.skipped).difference(named))
    for reason, paths in sorted(others.items(), key=lambda group: (-len(group[1]), group[0])):
        count = f"{len(paths):,} such as " * (len(paths) > 1)
        say(f"skipped {count}{min(paths)}: {reason}")
    for path, reason in named:
        say(f"skipped {path}: {reason}")
    if any(len(paths) > 1 for paths in others.values()):
        say(f"skipped {len(documents.skipped):,} in all; --list-skipped names each")
    for note in documents.notes:
        say(f"note: {note}")


def _grouped(remarks: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    paths: dict[str, list[str]] = {}
    for path, remark in remarks:
        paths.setdefault(remark, []).append("standard input" if path == "-" else path)
    return paths


def _some(paths: list[str]) -> str:
    return paths[0] + (f" and {counted(len(paths) - 1, 'other')}" if paths[1:] else "")


def report_columns(source: str, columns: Columns) -> None:
    """Silent if there was only one column to take as text."""
    if len({*columns.text, *columns.metadata, *columns.left_out}) > 1:
        uses = (
            f"{use.replace('_', ' ')}: {_listed(names)}"
            for use, names in columns._asdict().items()
            if names
        )
        name = "standard input" if source == "-" else source
        say(f"{name}: {'; '.join(uses)} (--text and --metadata choose otherwise)")


def report_page_text(columns: Iterable[str]) -> None:
    """`--field title=3` alone looks like a boost, but leaves the text out."""
    if not matching(["text"], list(columns)):
        say("note: the files' text is left out; add --text text to search it too")


def _listed(names: tuple[str, ...]) -> str:
    more = len(names) - _NAMES_SHOWN
    shown = ", ".join(repr(name[:40]) for name in names[:_NAMES_SHOWN])
    return shown + (f" and {more:,} more" if more > 0 else "")
