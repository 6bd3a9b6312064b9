"""How much of the machine this process may use. A container's limits are not the host's."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

_MEMBERSHIPS = Path("/proc/self/cgroup")
_CGROUPS = Path("/sys/fs/cgroup")


def cpu_count() -> int:
    """The CPUs that this process may run on, or its quota of CPU time if that is less."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(allowed or 1, _cpu_quota())


@cache
def _cpu_quota() -> int:
    quotas = [*_limits("", "cpu.max"), *_limits("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")]
    return min((math.ceil(time / period) for time, period in quotas), default=sys.maxsize)


@cache
def memory_limit() -> int:
    """The bytes of memory that the machine has, or this process's container if that has less."""
    limits = [*_limits("", "memory.max"), *_limits("memory", "memory.limit_in_bytes")]
    if hasattr(os, "sysconf"):
        limits.append([os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")])
    return min((limit for [limit] in limits), default=sys.maxsize)


def _limits(controller: str, *files: str) -> Iterator[list[int]]:
    """The numbers in these files, for each Linux control group that holds us and sets them.

    Version 1 of control groups has a tree for each controller; version 2 has one, named "".
    """
    with suppress(OSError):
        for line in _MEMBERSHIPS.read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            group = Path(name.lstrip("/"))
            for each in (group, *group.parents) if controller in controllers.split(",") else ():
                folder = _CGROUPS / controller / each
                with suppress(OSError):
                    words = " ".join((folder / file).read_text() for file in files).split()
                    if words[0].isdecimal():  # no limit is "max" or -1
                        yield list(map(int, words))
