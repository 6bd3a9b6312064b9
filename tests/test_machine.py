"""A container's limits, against a stand-in for the kernel's files."""

import os

import pytest

from termspace._base import machine
from termspace._base.batches import thread_count


@pytest.fixture
def container(tmp_path, monkeypatch):
    def limited(memberships, files):
        for name, text in {"memberships": memberships, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text + "\n")

    monkeypatch.setattr(machine, "_MEMBERSHIPS", tmp_path / "memberships")
    monkeypatch.setattr(machine, "_CGROUPS", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: range(64), raising=False)
    for cached in (machine._cpu_quota, machine.memory_limit):
        monkeypatch.setattr(machine, cached.__name__, cached.__wrapped__)
    return limited


def test_the_tightest_enclosing_group_applies(container):
    container(
        "0::/pod/job",
        {
            "pod/cpu.max": "250000 100000",
            "pod/job/cpu.max": "max 100000",
            "pod/memory.max": "900000000",
            "pod/job/memory.max": "400000000",
        },
    )
    assert (thread_count(None), machine.memory_limit()) == (3, 400_000_000)


def test_version_1_groups_as_a_container_mounts_them(container):
    container(
        "4:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc",
        {
            "cpu/cpu.cfs_quota_us": "50000",
            "cpu/cpu.cfs_period_us": "100000",
            "memory/memory.limit_in_bytes": "300000000",
        },
    )
    assert (thread_count(None), machine.memory_limit()) == (1, 300_000_000)


def test_without_a_quota_every_cpu_counts(container):
    container("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"})
    assert thread_count(None) == 64
