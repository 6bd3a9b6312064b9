"""Each module is a suite: `run(context, corpus)` yields rows, by its docstring's method."""

import pkgutil

ON_EVERY_CORPUS = ("search", "cold")
ON_THE_SECOND_CORPUS = ("queries",)  # if there is one


def usual() -> list[str]:
    """The suites that run when none is named, and that the page needs."""
    return [name for name in names() if name != "scale"]


def names() -> list[str]:
    return [found.name for found in pkgutil.iter_modules(__path__)]
