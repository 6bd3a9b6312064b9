"""Failures of the file system, on demand."""

import builtins
import os

from termspace.storage import durable


def inject(patch, step, error):
    """Make the step-th write, sync, rename or removal fail. Returns the log of calls."""
    log = []

    def faulty(function):
        def call(*arguments):
            log.append(function.__name__)
            if len(log) == 1 + step // 2 and step % 2 == 0:
                raise error
            result = function(*arguments)
            if len(log) == 1 + step // 2:
                raise error
            return result

        return call

    def faulty_open(*arguments):
        file = builtins.open(*arguments)  # noqa: SIM115
        file.write = faulty(file.write)
        return file

    class FaultyOs:
        def __getattr__(self, name):
            found = getattr(os, name)
            return faulty(found) if name in ("fsync", "replace", "unlink") else found

    patch.setattr(durable, "os", FaultyOs())
    patch.setattr(durable, "open", faulty_open, raising=False)
    return log
