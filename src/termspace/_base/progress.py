"""Progress bars on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

QUIET_SECONDS = 1.5


@contextmanager
def progress_bar(
    progress: bool | None, label: str, unit: str, total: int | None = None
) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with each amount of work done.

    `progress=None` shows a bar only on a terminal, and only once the work has lasted a while.
    """
    if progress is not None and not isinstance(progress, bool):
        raise TypeError(f"progress must be True, False or None, not {progress!r}")
    wanted = bool(sys.stderr and sys.stderr.isatty()) if progress is None else progress
    due = monotonic() + (0 if progress else QUIET_SECONDS)
    bar: Any = None
    done = 0

    def advance(amount: int) -> None:
        nonlocal bar, done
        done += amount
        if bar is not None:
            bar.update(amount)
        elif wanted and monotonic() >= due:
            from tqdm import tqdm  # slow to import, so quick work never does

            bar = tqdm(
                desc=label, total=total or None, initial=done, unit=f" {unit}", unit_scale=True
            )

    try:
        advance(0)
        yield advance
    finally:
        if bar is not None:
            bar.close()
