"""`ShardedIndex`: the public face of shards in a folder that Dask's workers share."""

# Much of Dask has no annotations.
# mypy: allow-untyped-calls

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from operator import length_hint
from pathlib import Path
from typing import Any, NamedTuple, Self, Unpack

from dask.bag import Bag
from distributed import Client

from termspace._base.arrays import Array
from termspace._base.batches import iterate, shared_out
from termspace._base.checks import check_integer, local_path
from termspace._base.progress import progress_bar
from termspace.analysis import Analyzer
from termspace.columns.filters import rereadable
from termspace.columns.gathered import Gathered
from termspace.distributed import building, sources
from termspace.distributed.catalog import Catalog
from termspace.distributed.cluster import local_cluster
from termspace.distributed.opened import close_folder
from termspace.distributed.pages import Ask, pages, whole_column
from termspace.distributed.results import GatheredBatch, JoinedBatch
from termspace.distributed.searching import Job, Scatter, Scattering
from termspace.distributed.spelling import ShardedLexicon
from termspace.errors import ConflictError, CorruptIndexError
from termspace.indexing import saving
from termspace.indexing.building import Budget
from termspace.indexing.settings import DEFAULT_CACHE_BYTES, DEFAULT_MEMORY, Settings
from termspace.query.kinds import Query
from termspace.query.spelling import Speller
from termspace.search.hits import Batch, Hits, ListedBatch
from termspace.search.pages import Layout
from termspace.search.request import PAGE_OPTIONS, Filters, PageOptions, chunk_size
from termspace.search.searcher import Searcher
from termspace.weighting import Weighting, resolve

Source = Bag | Iterable[str | os.PathLike[str]]


class _View(NamedTuple):
    """What a search reads once, so that it sees one commit whatever other threads do."""

    catalog: Catalog
    settings: Settings


class ShardedIndex:
    """Shards that give the ids and scores of one index of the same documents, to the bit.

    Make one with `build` or `open`. Close it, or use it in a `with` block.
    """

    def __init__(
        self,
        path: Path,
        catalog: Catalog,
        settings: Settings,
        client: Client | None,
        scatter: Scatter,
    ) -> None:
        if scatter not in ("queries", "shards", None):
            raise ValueError(f"scatter must be 'queries', 'shards' or None, not {scatter!r}")
        if client is not None and not isinstance(client, Client):
            raise TypeError(f"client must be a dask.distributed Client, not {client!r}")
        self._view, self._scatter = _View(catalog, settings), scatter
        self._path = path  # as it was given: a symbolic link may come to point elsewhere
        self._own_weighting: Weighting | None = None
        self._closing = ExitStack()
        if client is None:
            cluster = self._closing.enter_context(local_cluster())
            # By way of the scheduler, hits would be encrypted and sent twice.
            client = Client(cluster, set_as_default=False, direct_to_workers=True)
            self._closing.callback(client.close)
        else:
            self._closing.callback(lambda: _release(client, self._view.catalog.folder))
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
        positions: bool = True,
        cache_bytes: int = DEFAULT_CACHE_BYTES,
        scatter: Scatter = None,
        overwrite: bool = False,
        **adding: Any,
    ) -> Self:
        """Build a shard for each file, or each partition of a bag.

        Args:
            client: Its workers must see the folder at this path. By default, a local cluster.
            scatter: "queries" has every worker search all shards; "shards" divides the shards
                among the workers. By default it is "queries" whenever the shards fit a worker.
            overwrite: Replace a sharded index that is in the folder. An empty source never does.
            adding: The options of `add`.

        The other arguments are those of `Index`.
        """
        settings = Settings.checked(
            analyzer, weighting, fields, store, None, cache_bytes, positions
        )
        path = local_path(folder).absolute()
        catalog = Catalog.replacing(path.resolve(), overwrite)
        index = cls(path, catalog, settings, client, scatter)
        with ExitStack() as on_failure:
            on_failure.callback(index.close)
            index.add(source, **adding)
            on_failure.pop_all()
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
        path = local_path(folder).absolute()
        catalog = Catalog.load(path.resolve())
        model = None if weighting is None else resolve(weighting)
        saved = _saved_settings(catalog, tokenizer, model)
        limit = check_integer("cache_bytes", cache_bytes, 0)
        settings = replace(saved, weighting=saved.model(model), cache_bytes=limit)
        index = cls(path, catalog, settings, client, scatter)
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
            memory: The most bytes that the build of one shard may use; less on a small worker.
            progress: Show a bar. By default, only for long work on a terminal.
        """
        catalog, settings = self._view
        if self._path.resolve() != catalog.folder:
            raise ConflictError(f"{self._path} now points to another folder; call refresh() first")
        Budget.of(memory, 1)
        inputs = sources.inputs(source, ids, metadata, reading, settings.fields)
        with progress_bar(progress, "Building", "shards", len(inputs)) as advance:
            addition = building.Addition(catalog, catalog.next_name(), settings, memory)
            self._view = _View(building.add(self.client, addition, inputs, advance), settings)

    def refresh(self) -> bool:
        """Take in what another writer has committed, and return whether there was anything."""
        (old, ours), folder = self._view, self._path.resolve()
        if folder == old.folder and old.is_current():
            return False
        catalog = Catalog.load(folder)
        saved = _saved_settings(catalog, ours.analyzer.user_tokenizer, ours.weighting)
        model = saved.model(self._own_weighting)
        self._view = _View(catalog, replace(saved, weighting=model, cache_bytes=ours.cache_bytes))
        if folder != old.folder and self._client:
            _release(self._client, old.folder)
        return True

    def search(self, query: Query | None, k: int = 10, **options: Unpack[PageOptions]) -> Hits:
        """As `Index.search`. The round trip takes milliseconds, so prefer batches."""
        if query is None:
            return next(self._pages([[None]], k, options))[0]
        return self.search_batch([query], k, **options)[0]

    def search_batch(
        self,
        queries: Iterable[Query],
        k: int = 10,
        *,
        progress: bool | None = None,
        **options: Unpack[PageOptions],
    ) -> Batch:
        """As `Index.search_batch`, on the workers."""
        batches = list(self.search_stream(queries, k, progress=progress, **options))
        return batches[0] if len(batches) == 1 else JoinedBatch(batches)

    def search_stream(
        self,
        queries: Iterable[Query],
        k: int = 10,
        *,
        progress: bool | None = None,
        **options: Unpack[PageOptions],
    ) -> Iterator[Batch]:
        """As `Index.search_stream`, on the workers."""
        each: Iterator[Batch]
        if PAGE_OPTIONS.isdisjoint(options):
            job = self._job(k, options)
            chunks, ask = Scattering(self.client, job, self._scatter).run(queries), self._asker(job)
            each = (GatheredBatch(*chunk, ask, job.options) for chunk in chunks)
        else:
            some = shared_out("queries", queries, chunk_size(check_integer("k", k, 0)))
            each = self._pages((chunk for _, chunk in some), k, options)

        def counted() -> Iterator[Batch]:
            with progress_bar(progress, "Searching", "queries", length_hint(queries)) as advance:
                for batch in each:
                    advance(len(batch))
                    yield batch

        return counted()

    def _job(self, k: int, options: Mapping[str, Any]) -> Job:
        catalog, settings = self._view
        model = settings.model(options.get("weighting"))
        return Job(catalog, settings, check_integer("k", k, 0), _portable(options, model))

    def _asker(self, job: Job) -> Ask:
        return lambda *call: Scattering(self.client, job, self._scatter).ask(*call)

    def _pages(
        self, chunks: Iterable[list[Any]], k: int, options: Mapping[str, Any]
    ) -> Iterator[Batch]:
        job = self._job(k, options)
        layout, ask = Layout.taken_from(job.options, job.catalog.metadata_kinds()), self._asker(job)
        return (ListedBatch(pages(ask, chunk, job.k, layout, job.options)) for chunk in chunks)

    def count(self, query: Query | None, **options: Unpack[PageOptions]) -> int:
        """As `Index.count`."""
        return self.search(query, 0, **options).total

    def complete(self, text: str, k: int = 10, **filters: Unpack[Filters]) -> list[str]:
        """As `Index.complete`."""
        return self._speller(filters).complete(text, check_integer("k", k, 0))

    def suggest(self, text: str, **filters: Unpack[Filters]) -> str:
        """As `Index.suggest`. It takes a round trip or two for each word."""
        return self._speller(filters).suggest(text)

    def _speller(self, filters: Filters) -> Speller:
        job = self._job(0, filters)
        portable = {name: job.options[name] for name in filters}
        return Speller(ShardedLexicon(self._asker(job), portable), job.settings)

    def column(self, name: str) -> Array:
        """As `Index.column`, in the order of the shards."""
        return Gathered.concatenate(self._asker(self._job(0, {}))(whole_column, name)).values()

    def texts(self) -> list[Any]:
        """As `Index.texts`, in the order of the shards."""
        return [text for some in self._asker(self._job(0, {}))(Searcher.texts) for text in some]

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
    """A copy that every worker reads alike, now or when a total is asked for."""
    portable = {**options, "weighting": weighting, "where": rereadable(options.get("where"))}
    if isinstance(fields := options.get("fields"), Mapping):
        portable["fields"] = dict(fields)
    for name in ("ids", "require", "exclude"):
        if not isinstance(values := portable.get(name), str | None):
            portable[name] = list(iterate(name, values))
    return portable
