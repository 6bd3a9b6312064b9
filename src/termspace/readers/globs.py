"""Globs as a .gitignore file has them. wcmatch translates each; the last that matches decides."""

import re
from collections.abc import Iterable

_LINE = re.compile(r"(!?)((?:\\.|[^ ]| +(?=[^ ]))*)", re.DOTALL)  # without its trailing spaces


class Globs:
    """A glob with a slash in it is for a whole path, and one without is for a name at any depth.

    A slash at the end keeps a glob to folders, and `!` at the start makes it an exception.
    """

    def __init__(self, lines: Iterable[str]) -> None:
        from wcmatch import glob

        flags = glob.GLOBSTAR | glob.DOTGLOB | glob.FORCEUNIX
        self._is_exception: list[bool] = []
        branches: dict[tuple[bool, bool], list[str]] = {}
        for line in filter(None, map(_LINE.match, lines)):
            text = line[2].removesuffix("/")
            for regex in glob.translate(text.removeprefix("/"), flags=flags)[0] if text else ():
                branch = f"{regex}(?P<_{len(self._is_exception)}>)"
                self._is_exception.append(bool(line[1]))
                for is_folder in (True,) if line[2].endswith("/") else (True, False):
                    branches.setdefault((is_folder, "/" in text), []).append(branch)
        # One expression tries hundreds of globs far faster than a loop over them does.
        self._joined = {key: re.compile("|".join(each[::-1])) for key, each in branches.items()}

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """Whether the globs take in this relative path; None if none of them speaks of it."""
        last = -1
        for is_path, text in ((True, path), (False, path.rpartition("/")[2])):
            joined = self._joined.get((is_folder, is_path))
            if joined and (found := joined.match(text)):
                last = max(last, int(str(found.lastgroup)[1:]))
        return None if last < 0 else not self._is_exception[last]
