"""`ShardedIndex`: the public face of shards in a folder that Dask's workers share."""

# Much of Dask has no annotations.
# mypy: allow-untyped-calls

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from operator import length_hint
from pathlib import Path
from typing import Any, NamedTuple, Self, Unpack

from dask import config
from dask.bag import Bag
from distributed import Client, LocalCluster

from termspace._batches import iterate, thread_count
from termspace._checks import check_integer
from termspace._lazy import remember
from termspace._progress import progress_bar
from termspace.analysis import Analyzer
from termspace.distributed import building, sources
from termspace.distributed.catalog import Catalog, claim
from termspace.distributed.opened import close_folder
from termspace.distributed.results import Found, GatheredBatch
from termspace.distributed.searching import Job, Means, Scatter, Scattering
from termspace.errors import CorruptIndexError
from termspace.index import Batch, Hits, saving
from termspace.index.building import DEFAULT_MEMORY, Budget
from termspace.index.request import Options, Query
from termspace.index.settings import Settings
from termspace.index.state import State
from termspace.postings.bundle import random_name
from termspace.scoring.cache import DEFAULT_CACHE_BYTES, KEPT_WEIGHTINGS
from termspace.weighting import Weighting, resolve

Source = Bag | Iterable[str | os.PathLike[str]]


def local_cluster(workers: int | None = None) -> LocalCluster:
    """A process for each CPU. Nothing listens beyond loopback, and there is no dashboard."""
    # Both of these wake every few milliseconds, to feed a dashboard, and take time from searches.
    quiet = {"distributed.worker.profile.enabled": False, "distributed.admin.tick.interval": "1s"}
    with config.set(quiet):
        return LocalCluster(
            n_workers=thread_count(workers),
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            worker_dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        )


class _View(NamedTuple):
    """What a search reads once, so that it sees one commit whatever other threads do."""

    catalog: Catalog
    settings: Settings
    means: dict[Weighting, Means]


class ShardedIndex:
    """Shards that give the ids and scores of one index of the same documents, to the bit.

    Make one with `build` or `open`. Close it, or use it in a `with` block.
    """

    def __init__(
        self, catalog: Catalog, settings: Settings, client: Client | None, scatter: Scatter
    ) -> None:
        if scatter not in ("queries", "shards", None):
            raise ValueError(f"scatter must be 'queries', 'shards' or None, not {scatter!r}")
        if client is not None and not isinstance(client, Client):
            raise TypeError(f"client must be a dask.distributed Client, not {client!r}")
        self._view, self._scatter = _View(catalog, settings, {}), scatter
        self._own_weighting: Weighting | None = None
        self._closing = ExitStack()
        if client is None:
            cluster = self._closing.enter_context(local_cluster())
            client = Client(cluster, set_as_default=False)
            self._closing.callback(client.close)
        else:
            self._closing.callback(_release, client, catalog.folder)
        self._client: Client | None = client

    @classmethod
    def build(
        cls,
        folder: str | os.PathLike[str],
        source: Source,
        *,
        client: Client | None = None,
        analyzer: Analyzer | None = None,
        weighting: Weighting | str | None = None,
        fields: Mapping[str, int] | None = None,
        store: bool = False,
        cache_bytes: int = DEFAULT_CACHE_BYTES,
        scatter: Scatter = None,
        **adding: Any,
    ) -> Self:
        """Build a shard for each file, or each partition of a bag, replacing any in the folder.

        Args:
            client: Its workers must see the folder at this path. By default, a local cluster.
            scatter: "queries" has every worker search all shards; "shards" divides the shards
                among the workers. By default it is "queries" whenever the shards fit a worker.
            adding: The options of `add`.

        The other arguments are those of `Index`.
        """
        settings = Settings.checked(analyzer, weighting, fields, store, False, None, cache_bytes)
        home, name = Path(folder).resolve(), random_name()
        claim(home)
        replaced: set[str] = set()
        with suppress(FileNotFoundError, CorruptIndexError):
            replaced = {path.partition("/")[0] for path in Catalog.load(home).paths}
        index = cls(Catalog(home, f"{name}/settings"), settings, client, scatter)
        with ExitStack() as on_failure:
            on_failure.callback(index.close)
            index.add(source, **adding)
            on_failure.pop_all()
        building.remove(home, replaced)
        return index

    @classmethod
    def open(
        cls,
        folder: str | os.PathLike[str],
        *,
        client: Client | None = None,
        tokenizer: Callable[[str], list[str]] | None = None,
        weighting: Weighting | str | None = None,
        cache_bytes: int = DEFAULT_CACHE_BYTES,
        scatter: Scatter = None,
    ) -> Self:
        """Read the list of shards. A worker checks each shard when it first searches it."""
        catalog = Catalog.load(Path(folder).resolve())
        model = None if weighting is None else resolve(weighting)
        saved = _saved_settings(catalog, tokenizer, model)
        limit = check_integer("cache_bytes", cache_bytes, 0)
        settings = replace(saved, weighting=saved.model(model), cache_bytes=limit)
        index = cls(catalog, settings, client, scatter)
        index._own_weighting = model
        return index

    def add(
        self,
        source: Source,
        *,
        ids: Bag | None = None,
        metadata: Bag | None = None,
        reading: Mapping[str, Any] | None = None,
        memory: int = DEFAULT_MEMORY,
        progress: bool | None = None,
    ) -> None:
        """Build more shards and commit them, all or none. Every score follows.

        Args:
            source: A list of files, or a bag of documents.
            ids, metadata: For a bag, bags that are partitioned as it is.
            reading: For files, the options of `termspace.readers.read_documents`.
            memory: The bytes that the build of one shard may use.
            progress: Show a bar. By default, only for long work on a terminal.
        """
        catalog, settings, _ = self._view
        Budget.of(memory, 1)
        inputs = sources.inputs(source, ids, metadata, reading, settings.fields)
        with progress_bar(progress, "Building", "shards", len(inputs)) as advance:
            name = random_name()
            if catalog.commit is None:
                name = catalog.settings.partition("/")[0]
                saving.save(State(settings), catalog.folder / catalog.settings, None)
            addition = building.Addition(catalog, name, settings, memory)
            self._view = _View(building.add(self.client, addition, inputs, advance), settings, {})

    def refresh(self) -> bool:
        """Take in what another writer has committed, and return whether there was anything."""
        catalog, ours, _ = self._view
        if catalog.is_current():
            return False
        catalog = Catalog.load(catalog.folder)
        saved = _saved_settings(catalog, ours.analyzer.tokenizer, ours.weighting)
        model = saved.model(self._own_weighting)
        self._view = _View(
            catalog, replace(saved, weighting=model, cache_bytes=ours.cache_bytes), {}
        )
        return True

    def search(self, query: Query, k: int = 10, **options: Unpack[Options]) -> Hits:
        """As `Index.search`. The round trip takes milliseconds, so prefer batches."""
        return self.search_batch([query], k, **options)[0]

    def search_batch(
        self,
        queries: Iterable[Query],
        k: int = 10,
        *,
        progress: bool | None = None,
        **options: Unpack[Options],
    ) -> Batch:
        """As `Index.search_batch`, on the workers."""
        return GatheredBatch(list(self._found(queries, k, progress, options)))

    def search_stream(
        self,
        queries: Iterable[Query],
        k: int = 10,
        *,
        progress: bool | None = None,
        **options: Unpack[Options],
    ) -> Iterator[Batch]:
        """As `Index.search_stream`, on the workers."""
        return (GatheredBatch([found]) for found in self._found(queries, k, progress, options))

    def _found(
        self, queries: Iterable[Query], k: int, progress: bool | None, options: Options
    ) -> Iterator[Found]:
        catalog, settings, all_means = self._view
        model = settings.model(options.get("weighting"))
        job = Job(catalog, settings, check_integer("k", k, 0), _portable(options, model))
        means = remember(all_means, model, dict, KEPT_WEIGHTINGS)
        chunks = Scattering(self.client, job, self._scatter, means).run(queries)

        def counted() -> Iterator[Found]:
            with progress_bar(progress, "Searching", "queries", length_hint(queries)) as advance:
                for found in chunks:
                    advance(len(found.starts) - 1)
                    yield found

        return counted()

    @property
    def client(self) -> Client:
        if self._client is None:
            raise ValueError("this sharded index is closed")
        return self._client

    @property
    def shards(self) -> list[Path]:
        """The shards' folders, in order. `Index.open` reads each; do not save to one."""
        catalog = self._view.catalog
        return [catalog.folder / shard.path for shard in catalog.shards]

    def __len__(self) -> int:
        return self._view.catalog.documents

    def __repr__(self) -> str:
        return f"<ShardedIndex of {len(self):,} documents in {len(self.shards)} shards>"

    def close(self) -> None:
        """Have the workers let go of the shards, and stop the cluster if this started it."""
        self._client = None
        self._closing.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def _release(client: Client, folder: Path) -> None:
    if client.status == "running":
        client.run(close_folder, folder, on_error="ignore")


def _saved_settings(catalog: Catalog, tokenizer: Any, weighting: Weighting | None) -> Settings:
    path = catalog.folder / catalog.settings
    if not path.is_dir():
        raise CorruptIndexError(f"{path} is missing")
    return saving.load(path, tokenizer, weighting)[0].settings


def _portable(options: Mapping[str, Any], weighting: Weighting) -> dict[str, Any]:
    """Options that every worker reads alike: an iterator would be used up, or not pickle."""
    portable = {**options, "weighting": weighting}
    for name in ("ids", "require", "exclude"):
        if not isinstance(values := portable.get(name), str | None):
            portable[name] = list(iterate(name, values))
    return portable
