"""Each public module here is a suite: it has `run(context: Context) -> Iterator[Row]`."""

import pkgutil


def names() -> list[str]:
    return [found.name for found in pkgutil.iter_modules(__path__) if found.name[0] != "_"]
