"""The cluster that a `ShardedIndex` starts when it is given no client."""

# Much of Dask has no annotations.
# mypy: allow-untyped-calls

import shutil
import tempfile
import weakref

from dask import config
from distributed import LocalCluster

from termspace._base.extras import needs_extra
from termspace._base.machine import cpu_count, memory_limit

LEAST_WORKER_MEMORY = 400 * 10**6  # Python, NumPy and Dask, and the smallest build

_CONFIG = {
    # Dask opens HTTP ports even without a dashboard, and those ask for no key.
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    # These wake many times a second, to feed a dashboard, and take time from searches.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "5s",
}


def local_cluster(workers: int | None = None) -> LocalCluster:
    """A process for each CPU that memory allows, on loopback, behind TLS with a key made for it."""
    with needs_extra("distributed"):
        import cryptography  # noqa: F401  # Dask makes the key with it

    memory = memory_limit()
    workers = workers or max(1, min(cpu_count(), memory // LEAST_WORKER_MEMORY))
    # Workers import from their scratch folders, and Dask's default place is open to every user.
    scratch = tempfile.mkdtemp(prefix="termspace-")
    settings = {**_CONFIG, "temporary-directory": scratch}
    with config.set(settings):
        cluster = LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=memory // workers,
            host="127.0.0.1",
            security=True,
            dashboard_address=None,
            worker_dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            config=settings,  # for a worker that is restarted, after this block has ended
        )
    weakref.finalize(cluster, shutil.rmtree, scratch, ignore_errors=True)
    return cluster
