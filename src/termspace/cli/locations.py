"""Where a hit is in its file: `notes/leaf.md:12`, or `papers/root.pdf#page=3`."""

import os
from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from termspace.index import Index
from termspace.search.hits import Hit
from termspace.search.snippets import Snippet

_LINE_FEED, _FORM_FEED = "\n", "\f"
_ROUNDING = 1e-5  # seconds; an index keeps whole microseconds


def are_known(kinds: Mapping[str, object]) -> bool:
    """Whether these fields are those that pages are given, and none is in the way."""
    return {"root", "path", "stamp"} <= kinds.keys() and "location" not in kinds


def moved_roots(index: Index, path: str) -> dict[str, str]:
    """Where the folders are now that have moved together with the index."""
    if not are_known(index.searcher().metadata_kinds):
        return {}
    return {
        absolute: os.path.realpath(os.path.join(path, from_index))
        for absolute, from_index, _ in index.notes.get("id_roots", ())
        if not os.path.isdir(absolute)
    }


def nearby(file: str | Path) -> str:
    """An absolute path as one would type it here: relative if it is below, and never an option."""
    file, here = Path(file), os.path.realpath(os.curdir)
    path = str(file.relative_to(here) if file.is_relative_to(here) else file)
    return os.path.join(os.curdir, path) if path.startswith("-") else path


def file_of(facts: Mapping[str, Any], moved: Mapping[str, str]) -> Path | None:
    root, name = facts.get("root"), facts.get("path")
    if not ("stamp" in facts and isinstance(root, str) and isinstance(name, str)):
        return None
    has_moved = root in moved and os.path.isfile(Path(moved[root], name))
    return Path(moved[root] if has_moved else root, name)


def outdated(hit: Hit, moved: Mapping[str, str]) -> str | None:
    """The hit's file, if it has changed or gone. A stamp would also blame one that was copied."""
    facts = hit.metadata
    file, modified = file_of(facts, moved), facts.get("modified")
    if file is None or not isinstance(modified, datetime):
        return None
    try:
        status = file.stat()
    except UnicodeEncodeError:  # the locale cannot spell its name
        return None
    except OSError:
        return nearby(file)
    is_newer = status.st_mtime > modified.timestamp() + _ROUNDING
    return nearby(file) if is_newer or status.st_size != facts.get("size") else None


def of(hit: Hit, snippet: Snippet | None, moved: Mapping[str, str]) -> str | None:
    """None if the hit is no file. Without a snippet, or in a Word file, it is the path alone."""
    facts = hit.metadata
    if (file := file_of(facts, moved)) is None:
        return None
    path = nearby(file)
    if snippet is None or facts.get("suffix") == ".docx":
        return path
    text = hit.text if snippet.field is None else hit.text[snippet.field]
    if facts.get("suffix") == ".pdf":
        return f"{path}#page={_fullest(text, snippet, _FORM_FEED)}"
    below_title = snippet.field == "text" and bool(hit.text.get("title"))
    return f"{path}:{_fullest(text, snippet, _LINE_FEED) + below_title}"


def _fullest(text: str, snippet: Snippet, separator: str) -> int:
    """The number of the first line or page with the most text of distinct matches."""
    words = defaultdict(set)
    for start, end in snippet.matches:
        words[snippet.text.count(separator, 0, start)].add(snippet.text[start:end].casefold())
    within = max(words, key=lambda number: sum(map(len, words[number])), default=0)
    return 1 + text.count(separator, 0, snippet.start) + within
