"""The command line: argument handling and printing only."""

import gc
import os
import signal
from collections.abc import Sequence
from typing import NoReturn

__all__ = ["main"]


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    gc.disable()  # imports make no garbage; `app.main` turns it on again
    # No command multiplies dense matrices, and NumPy would start a spinning thread for each CPU.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # An interrupted import may raise anything, and so early there is nothing to clean up.
    usual = signal.getsignal(signal.SIGINT)
    if usual is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    import termspace.index  # noqa: F401
    from termspace.cli import app

    signal.signal(signal.SIGINT, usual)
    app.main(arguments)
