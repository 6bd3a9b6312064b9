"""Print all that building termspace and its `dev` extra need, without building it."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

CONFIGURATION = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))


def requirements(extra: str) -> Iterator[str]:
    for requirement in CONFIGURATION["project"]["optional-dependencies"][extra]:
        if own := re.fullmatch(r"termspace\[(.*)\]", requirement):
            for name in own[1].split(","):
                yield from requirements(name.strip())
        else:
            yield requirement


always = CONFIGURATION["build-system"]["requires"] + CONFIGURATION["project"]["dependencies"]
print(*always, *requirements("dev"), sep="\n")
