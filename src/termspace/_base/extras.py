"""Optional dependencies."""

from collections.abc import Iterator
from contextlib import contextmanager

from termspace.errors import MissingExtraError


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports of an extra, so that a missing one says how to install it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f'{error.name} is not installed; in termspace\'s folder, run: pip install ".[{extra}]"'
        ) from error
