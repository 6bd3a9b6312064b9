"""`Index`. Each method reads `_searcher` once, so it sees one moment whatever other threads do."""

import os
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from operator import length_hint
from typing import TYPE_CHECKING, Any, Self, Unpack

from termspace._base.arrays import Array, Scores
from termspace._base.batches import iterate
from termspace._base.checks import check_integer, local_path
from termspace._base.lazy import LazyModule
from termspace._base.progress import progress_bar
from termspace.analysis import Analyzer
from termspace.analysis.tokens import Tokenizer
from termspace.errors import ConflictError
from termspace.indexing import saving
from termspace.indexing.folders import Folders
from termspace.indexing.settings import (
    DEFAULT_CACHE_BYTES,
    DEFAULT_MEMORY,
    Settings,
    VectorSettings,
)
from termspace.indexing.state import State
from termspace.query.kinds import Query
from termspace.search.hits import Batch, Hits
from termspace.search.request import Filters, Options, PageOptions
from termspace.search.searcher import Searcher
from termspace.search.statistics import CollectionStatistics, DocumentStatistics, TermStatistics
from termspace.segments.ids import Id
from termspace.weighting import DotProduct, Weighting, resolve

if TYPE_CHECKING:
    from termspace.expansion.synonyms import Synonyms, Table
    from termspace.indexing import writer
    from termspace.search.explanation import Explanation
    from termspace.similarity.clusters import Clusters
    from termspace.similarity.duplicates import Pairs
    from termspace.similarity.export import Matrix
    from termspace.similarity.joins import Matches
else:
    writer = LazyModule("termspace.indexing.writer")

Metadata = Iterable[Mapping[str, Any] | None]

_indexes: "weakref.WeakSet[Index]" = weakref.WeakSet()


def _renew_locks() -> None:
    """A forked child has no other threads, so a lock that one of them held would never open."""
    for index in _indexes:
        index._writing = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_locks)


class Index:
    """An exact, changeable search index, safe to use from many threads.

    Args:
        documents: Any iterable of strings or of token lists; with `fields`, of mappings.
        ids: All str or all int. By default documents are numbered from 0.
        metadata: For each document, a mapping of values to filter by.
        analyzer: How text becomes terms.
        weighting: The default for searches; by default, `BM25()`.
        fields: Each field's weight, as in `{"title": 3, "text": 1}`.
        store: Keep the documents, compressed, for `hit.text` and snippets.
        positions: Keep where each word stands, for phrases and proximity.
        threads: For builds and batches. By default, every CPU.
        cache_bytes: The most memory kept for searches under another weighting than this.
    """

    def __init__(
        self,
        documents: Iterable[Any] = (),
        *,
        ids: Iterable[Id] | None = None,
        metadata: Metadata | None = None,
        analyzer: Analyzer | None = None,
        weighting: Weighting | str | None = None,
        fields: Mapping[str, int] | None = None,
        store: bool = False,
        positions: bool = True,
        threads: int | None = None,
        cache_bytes: int = DEFAULT_CACHE_BYTES,
    ) -> None:
        settings = Settings.checked(
            analyzer, weighting, fields, store, threads, cache_bytes, positions
        )
        self._start(writer.Writer(State(settings)).add(documents, ids, metadata), Folders())

    @classmethod
    def build(
        cls,
        path: str | os.PathLike[str],
        documents: Iterable[Any],
        *,
        ids: Iterable[Id] | None = None,
        metadata: Metadata | None = None,
        overwrite: bool = False,
        notes: Mapping[str, Any] | None = None,
        memory: int = DEFAULT_MEMORY,
        progress: bool | None = None,
        resume: bool = True,
        analyzer: Analyzer | None = None,
        weighting: Weighting | str | None = None,
        fields: Mapping[str, int] | None = None,
        store: bool = False,
        positions: bool = True,
        threads: int | None = None,
        cache_bytes: int = DEFAULT_CACHE_BYTES,
    ) -> Self:
        """Index a stream of any length straight into a folder, and return the index, open.

        Args:
            overwrite: Replace an index that is in the folder, once the new one is whole.
            notes: The index's `notes`. They are read after the last document.
            memory: The bytes that the build may use, at least 128 MB. It also limits threads.
            progress: Show a bar. By default, only for long work on a terminal.
            resume: Keep an interrupted build's work, as far as digests show the same settings
                and input. The index is the same either way.

        The other arguments are those of `Index`.
        """
        from termspace.indexing import building

        settings = Settings.checked(
            analyzer, weighting, fields, store, threads, cache_bytes, positions
        )
        settings = replace(settings, notes={} if notes is None else notes)
        iterate("documents", documents)  # refuses a lone string before any folder is made
        building.check_size(total := length_hint(documents))
        folder, columns = local_path(path).resolve(), (documents, ids, metadata)
        with progress_bar(progress, "Indexing", "documents", total) as advance:
            state, commit = building.build(
                folder,
                settings,
                *columns,
                memory=memory,
                resume=resume,
                overwrite=overwrite,
                advance=advance,
            )
        return cls._of(state, Folders.at(path, commit))

    @classmethod
    def from_vectors(
        cls,
        vectors: Any,
        *,
        ids: Iterable[Id] | None = None,
        terms: Iterable[str] | None = None,
        metadata: Metadata | None = None,
        threads: int | None = None,
        cache_bytes: int = DEFAULT_CACHE_BYTES,
    ) -> Self:
        """An index of given weights, such as SPLADE's, searched by dot product.

        Args:
            vectors: Mappings of term to weight, or a SciPy sparse matrix with a row for each
                document. Weights are finite and not negative, and are kept as float32.
            terms: The names of a matrix's columns. By default they are "0", "1" and so on,
                for which int keys in any mapping also stand.
        """
        settings = VectorSettings.checked(None, DotProduct(), None, False, threads, cache_bytes)
        return cls._of(writer.Writer(State(settings)).add_vectors(vectors, terms, ids, metadata))

    @classmethod
    def combine(cls, indexes: Iterable[Self], *, renumber: bool = False) -> Self:
        """A new index of these ones' documents, in order, that scores as if built in one go.

        It copies only small segments and those with deletions, and takes the first one's default
        weighting. An id in two of them is an error; `renumber=True` makes default ids go on from
        those of the index before. It has positions if they all do.
        """
        from termspace.indexing import combining

        if isinstance(indexes, Index):
            raise TypeError("indexes must be a list of indexes, not one Index")
        given = list(iterate("indexes", indexes))
        for number, index in enumerate(given):
            if not isinstance(index, Index):
                raise TypeError(f"index {number} is {type(index).__name__}, not an Index")
        return cls._of(combining.combine([index._searcher.state for index in given], renumber))

    @classmethod
    def open(
        cls,
        path: str | os.PathLike[str],
        *,
        tokenizer: Tokenizer | None = None,
        weighting: Weighting | str | None = None,
        threads: int | None = None,
        cache_bytes: int = DEFAULT_CACHE_BYTES,
    ) -> Self:
        """Memory-map a saved index. Files hold no code, so give your own again."""
        model = None if weighting is None else resolve(weighting)
        state, commit = saving.load(path, tokenizer, model)
        threads = None if threads is None else check_integer("threads", threads, 1)
        cache_bytes = check_integer("cache_bytes", cache_bytes, 0)
        state = saving.localised(state, commit, model, threads, cache_bytes)
        return cls._of(state, Folders.at(path, commit))

    @staticmethod
    def upgrade(
        path: str | os.PathLike[str],
        *,
        tokenizer: Tokenizer | None = None,
        positions: bool = True,
        memory: int = DEFAULT_MEMORY,
        progress: bool | None = None,
        threads: int | None = None,
    ) -> None:
        """Rebuild a saved index from its stored text, in one commit, as `build` would make it now.

        Its ids, order, metadata, notes and weighting stay. An interrupted upgrade resumes.
        """
        from termspace.indexing import upgrading

        threads = None if threads is None else check_integer("threads", threads, 1)
        old, commit = upgrading.read(local_path(path).resolve(), tokenizer)
        with progress_bar(progress, "Upgrading", "documents", old.snapshot.documents) as advance:
            upgrading.upgrade(
                old, commit, positions=positions, memory=memory, threads=threads, advance=advance
            )

    @classmethod
    def _of(cls, state: State, folders: Folders | None = None) -> Self:
        index = cls.__new__(cls)
        index._start(state, folders or Folders())
        return index

    def _start(self, state: State, folders: Folders) -> None:
        self._searcher, self._folders = Searcher(state), folders
        self._writing = threading.RLock()
        _indexes.add(self)

    def __reduce__(self) -> tuple[Any, ...]:
        with self._writing:
            folders = replace(self._folders, commits={**self._folders.commits})
            return self._of, (writer.Writer(self._searcher.state).purged(), folders)

    # Changing

    def _change(self, change: Callable[["writer.Writer"], State]) -> None:
        with self._writing:
            old = self._searcher.state
            new = change(writer.Writer(old))
            if self._searcher.state is not old:
                raise ConflictError("the index was changed by the very iterable being added to it")
            self._folders.unsaved |= new is not old
            self._move_to(new)

    def _move_to(self, state: State) -> bool:
        old = self._searcher
        if state is not old.state:
            new = Searcher(state)
            try:
                old.prepare_successor(new)
            finally:  # even after Ctrl-C, since the record of the folders has already moved on
                self._searcher = new
            old.release()
        return state is not old.state

    def add(
        self,
        documents: Iterable[Any],
        *,
        ids: Iterable[Id] | None = None,
        metadata: Metadata | None = None,
    ) -> None:
        """Add documents, all or none. An id that is in the index already is an error."""
        self._change(lambda old: old.add(documents, ids, metadata))

    def upsert(
        self, documents: Iterable[Any], *, ids: Iterable[Id], metadata: Metadata | None = None
    ) -> None:
        """Add documents, deleting any with the same ids, metadata and all."""
        self._change(lambda old: old.add(documents, ids, metadata, upsert=True))

    def add_vectors(
        self,
        vectors: Any,
        *,
        ids: Iterable[Id] | None = None,
        terms: Iterable[str] | None = None,
        metadata: Metadata | None = None,
        upsert: bool = False,
    ) -> None:
        """`add`, or `upsert`, for whatever `from_vectors` takes."""
        self._change(lambda old: old.add_vectors(vectors, terms, ids, metadata, upsert=upsert))

    def delete(
        self, ids: Iterable[Id] | None = None, *, where: Mapping[str, Any] | None = None
    ) -> None:
        """Delete these documents, or those that pass a filter, all or none.

        An unknown id is an error.
        """
        if (ids is None) == (where is None):
            raise TypeError("delete takes either ids or where=")
        self._change(lambda old: old.delete_where(where) if ids is None else old.delete(ids))

    def update_metadata(self, ids: Iterable[Id], metadata: Metadata) -> None:
        """Set the given fields of these documents, all or none. None removes a field.

        The documents keep their other fields, and their places.
        """
        from termspace.indexing.revising import update_metadata

        self._change(lambda old: update_metadata(old.state, ids, metadata))

    def compact(self) -> None:
        """Merge segments now, dropping deleted data. The next `save` purges the folder of it."""
        with self._writing:
            self._change(writer.Writer.compacted)
            self._folders.compacted = True

    def save(self, path: str | os.PathLike[str] | None = None, *, overwrite: bool = False) -> None:
        """Commit to a folder atomically, writing only what it lacks.

        Without a path, this is the folder that the index was opened from, or first saved to.
        If another writer has saved there since, ConflictError is raised and nothing is lost.
        Replacing an index that this one never read needs `overwrite=True`.
        """
        with self._writing:
            self._move_to(self._folders.save(self._searcher.state, path, overwrite))

    def refresh(self, *, discard: bool = False) -> bool:
        """Move to the folder's latest commit, and return whether that changed anything.

        With unsaved changes this raises ConflictError, unless told to `discard` them.
        """
        with self._writing:
            return self._move_to(self._folders.refresh(self._searcher.state, discard))

    # Searching

    def searcher(self) -> Searcher:
        """The index as it is now, for several calls that must agree whatever changes meanwhile."""
        return self._searcher

    def search(self, query: Query | None, k: int = 10, **options: Unpack[PageOptions]) -> Hits:
        """The k best documents that hold a term of the query; of equals, the first added.

        Args:
            query: Plain text, a list of terms, or a mapping of term to final weight. None matches
                every document.
            weighting: A model or its name, in place of the index's own.
            where: Conditions on metadata, such as `{"year": {"gte": 2020}}`.
            ids: Search only these documents.
            require: Words that a hit must hold.
            exclude: Words that it must not.
            min_score: The least score of a hit.
            fields: Other weights for the index's text fields; 0 leaves one out.
            boost: A number field that multiplies each score.
            offset: How many hits to pass over.
            facets: Fields whose values are counted over all matches, for `hits.facets`.
            sort: Fields to order by before the score; "-size" descends.
            group_by: A field, each of whose values gets at most `per_group` hits (by default 1).
        """
        return self._searcher.search(query, k, **options)

    def search_batch(
        self,
        queries: Iterable[Query],
        k: int = 10,
        *,
        threads: int | None = None,
        **options: Unpack[PageOptions],
    ) -> Batch:
        """`search` for each query, on `threads` threads: by default the index's, or every CPU."""
        return self._searcher.search_batch(queries, k, threads=threads, **options)

    def search_stream(
        self,
        queries: Iterable[Query],
        k: int = 10,
        *,
        threads: int | None = None,
        progress: bool | None = None,
        **options: Unpack[PageOptions],
    ) -> Iterator[Batch]:
        """`search_batch` in bounded memory: a `Batch` for each next chunk of the queries.

        All chunks come from the index as it is at this call.
        """
        return self._searcher.search_stream(
            queries, k, threads=threads, progress=progress, **options
        )

    def count(self, query: Query | None, **options: Unpack[Options]) -> int:
        """How many documents match the query and the filters of `search`. None matches any."""
        return self._searcher.count(query, **options)

    def score(
        self,
        query: Query,
        ids: Iterable[Id],
        *,
        weighting: Weighting | str | None = None,
        fields: Mapping[str, float] | None = None,
        proximity: bool = False,
    ) -> Scores:
        """The scores of these documents, in the order given, whether or not they are hits."""
        return self._searcher.score(
            query, ids, weighting=weighting, fields=fields, proximity=proximity
        )

    def explain(
        self,
        query: Query,
        id: Id,
        *,
        weighting: Weighting | str | None = None,
        fields: Mapping[str, float] | None = None,
        proximity: bool = False,
    ) -> "Explanation":
        """What each term of the query adds to a document's score. It prints as a table."""
        return self._searcher.explain(
            query, id, weighting=weighting, fields=fields, proximity=proximity
        )

    def complete(self, text: str, k: int = 10, **filters: Unpack[Filters]) -> list[str]:
        """The k commonest words that start as the text's last, in the documents that pass."""
        return self._searcher.complete(text, k, **filters)

    def suggest(self, text: str, **filters: Unpack[Filters]) -> str:
        """The text with its misspelt words mended, from the documents that pass the filters."""
        return self._searcher.suggest(text, **filters)

    # Changing a query

    def query_vector(
        self, query: Query, *, weighting: Weighting | str | None = None
    ) -> dict[str, float]:
        """The query's terms that the index holds, with their weights. `search` takes it as is."""
        return self._searcher.query_vector(query, weighting=weighting)

    def boosted_query(
        self, boosts: Mapping[str, float], *, weighting: Weighting | str | None = None
    ) -> dict[str, float]:
        """The vector of these texts as one query, with each one's terms multiplied by its boost."""
        return self._searcher.boosted_query(boosts, weighting=weighting)

    def expand(
        self,
        query: Query,
        method: str = "rocchio",
        *,
        relevant: Iterable[Id] | None = None,
        nonrelevant: Iterable[Id] | None = None,
        documents: int = 10,
        terms: int = 50,
        weight: float | None = None,
        penalty: float = 0.15,
        **options: Unpack[Options],
    ) -> dict[str, float]:
        """The query after feedback, heaviest term first. Search with it under the same weighting.

        Args:
            method: "rocchio" or "rm3".
            relevant: Ids of documents to move towards.
            nonrelevant: Ids of documents to move away from, by Rocchio's method.
            documents: When neither is given, this many top hits are taken as relevant.
            terms: The most terms to add.
            weight: Of the relevant documents, the query's being 1. By default 1 for RM3; for
                Rocchio, 0.75 with ids and 2 without.
            penalty: The weight of the non-relevant documents.
            options: As in `search`, for finding the top hits.
        """
        from termspace.expansion.feedback import Feedback

        searcher, pseudo = self._searcher, relevant is None and nonrelevant is None
        request = searcher.request(check_integer("documents", documents, 0), **options)
        feedback = Feedback(request, method, terms, weight, pseudo=pseudo)
        if pseudo:
            return feedback.from_hits([query], 1)[0]
        vector = searcher.query_vector(query, weighting=options.get("weighting"))
        return feedback.from_judgments(vector, relevant, nonrelevant, penalty)

    def expand_batch(
        self,
        queries: Iterable[Query],
        method: str = "rocchio",
        *,
        documents: int = 10,
        terms: int = 50,
        weight: float | None = None,
        threads: int | None = None,
        **options: Unpack[Options],
    ) -> list[dict[str, float]]:
        """`expand` for each query, from its top hits, on `threads` threads."""
        from termspace.expansion.feedback import Feedback

        request = self._searcher.request(check_integer("documents", documents, 0), **options)
        return Feedback(request, method, terms, weight, pseudo=True).from_hits(queries, threads)

    def with_synonyms(
        self,
        query: Query,
        synonyms: "Table | Synonyms",
        *,
        weighting: Weighting | str | None = None,
    ) -> dict[str, float]:
        """The query's vector plus its words' synonyms, as in `{"car": {"automobile": 0.8}}`."""
        from termspace.expansion.synonyms import with_synonyms

        return with_synonyms(self._searcher, query, synonyms, weighting)

    # Documents as vectors

    def similar(self, id: Id, k: int = 10, **options: Unpack[Options]) -> Hits:
        """The k other documents nearest to this one. It takes the filters and `min_score`.

        Here and in the other comparisons, `weighting` must be a cosine; by default it is
        `SklearnTfidf(sublinear_tf=True)`.
        """
        from termspace.similarity.joins import Nearest

        return Nearest(self._searcher, k, options).to_document(id)

    def join(
        self,
        texts: Iterable[Query],
        k: int = 1,
        *,
        threads: int | None = None,
        **options: Unpack[Options],
    ) -> "Matches":
        """The k documents nearest to each text. It takes the filters and `min_score`.

        Unlike in a search, a term that no document holds lowers the text's scores.
        """
        from termspace.similarity.joins import Nearest

        return Nearest(self._searcher, k, options).to_texts(texts, threads)

    def near_duplicates(
        self,
        threshold: float,
        *,
        weighting: Weighting | str | None = None,
        max_pairs: int | None = None,
        threads: int | None = None,
    ) -> "Pairs":
        """Every pair of documents whose cosine is at least `threshold`, once, highest first.

        More than `max_pairs` raise `TooManyPairsError`. By default that is 100 million, or what
        half of the machine's memory holds.
        """
        from termspace.similarity.duplicates import Duplicates

        return Duplicates(self._searcher, threshold, weighting, threads).pairs(max_pairs)

    def iter_near_duplicates(
        self,
        threshold: float,
        *,
        weighting: Weighting | str | None = None,
        threads: int | None = None,
    ) -> Iterator["Pairs"]:
        """The pairs of `near_duplicates`, unsorted, in batches of bounded size."""
        from termspace.similarity.duplicates import Duplicates

        return Duplicates(self._searcher, threshold, weighting, threads).stream()

    def duplicate_groups(
        self,
        threshold: float,
        *,
        weighting: Weighting | str | None = None,
        threads: int | None = None,
    ) -> list[list[Any]]:
        """The ids of each set of documents that the pairs of `near_duplicates` connect.

        Groups are transitive: A and C may be unlike, if B is like both. No pairs are listed.
        """
        from termspace.similarity.duplicates import Duplicates

        return Duplicates(self._searcher, threshold, weighting, threads).groups()

    def matrix(self, weighting: Weighting | str | None = None) -> "Matrix":
        """The documents' weights as a SciPy CSR array, with its columns' terms and rows' ids."""
        from termspace.similarity.export import matrix

        searcher = self._searcher
        return matrix(searcher.collection, searcher.settings.model(weighting))

    def keywords(
        self, id: Id, k: int = 10, *, weighting: Weighting | str | None = None
    ) -> dict[str, float]:
        """A document's k heaviest terms with their weights, by default under `ltc`."""
        from termspace.similarity.centroids import keywords

        return keywords(self._searcher, id, k, weighting)

    def cluster(
        self,
        n: int,
        *,
        seed: int = 0,
        restarts: int | None = None,
        terms: int = 10,
        weighting: Weighting | str | None = None,
        threads: int | None = None,
    ) -> "Clusters":
        """Split the documents into n clusters, none empty, by spherical k-means.

        Args:
            seed: The same seed gives the same clusters, on any number of threads.
            restarts: Keep the best of this many starts. By default 10 for up to 10,000 documents,
                falling to 1 beyond 50,000.
            terms: How many top terms to give for each cluster.
            weighting: Its document weights, scaled to unit length, are used; by default `ltc`.
        """
        from termspace.similarity.clusters import cluster

        return cluster(self._searcher, n, seed, restarts, terms, weighting, threads)

    # Looking inside

    def statistics(self) -> CollectionStatistics:
        """The sizes of the live collection."""
        return self._searcher.statistics()

    def term_statistics(
        self, terms: str | Iterable[str] | None = None
    ) -> dict[str, TermStatistics]:
        """The df and cf of the terms of a text, of a list of terms, or of every term."""
        return self._searcher.term_statistics(terms)

    def document_statistics(self, id: Id) -> DocumentStatistics:
        """A document's length, distinct terms, largest count and size in bytes."""
        return self._searcher.document_statistics(id)

    @property
    def analyzer(self) -> Analyzer:
        return self._searcher.analyzer

    @property
    def weighting(self) -> Weighting:
        """The default for searches. It can be set, and is saved."""
        return self._searcher.settings.weighting

    @weighting.setter
    def weighting(self, weighting: Weighting | str) -> None:
        def chosen(old: writer.Writer) -> State:
            model = old.settings.model(resolve(weighting))
            settings = replace(old.settings, weighting=model, saved_weighting=None)
            return replace(old.state, settings=settings)

        self._change(chosen)

    @property
    def notes(self) -> dict[str, Any]:
        """A copy of your own JSON values, which are saved with the index. Assign to change them."""
        return self._searcher.notes

    @notes.setter
    def notes(self, notes: Mapping[str, Any]) -> None:
        self._change(lambda old: replace(old.state, settings=old.settings.noted(notes)))

    @property
    def fields(self) -> dict[str, int] | None:
        return self._searcher.fields

    @property
    def store(self) -> bool:
        return self._searcher.settings.store

    @property
    def positions(self) -> bool:
        return self._searcher.settings.positions

    @property
    def ids(self) -> Array:
        """The live documents' ids, in the order in which they were added."""
        return self._searcher.ids

    def __len__(self) -> int:
        return len(self._searcher)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._searcher)

    def __contains__(self, id: object) -> bool:
        return id in self._searcher

    def __getitem__(self, id: Id) -> Any:
        """The document as it was given, from an index built with `store=True`."""
        return self._searcher[id]

    def metadata(self, id: Id) -> dict[str, Any]:
        return self._searcher.metadata(id)

    def column(self, name: str) -> Array:
        """A metadata field of every document, in the order of `ids`. Gaps are NaN, NaT or None."""
        return self._searcher.column(name)

    def texts(self) -> list[Any]:
        """Every stored document, in the order of `ids`."""
        return self._searcher.texts()

    def __repr__(self) -> str:
        return f"<Index of {len(self):,} documents>"
