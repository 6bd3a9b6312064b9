"""The methods of `Index` that take and give vectors, and cluster them."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self

from termspace._base.checks import check_integer
from termspace.index.searching import Searching
from termspace.indexing.given_weights import as_documents
from termspace.indexing.settings import Settings
from termspace.indexing.state import State
from termspace.scoring.cache import DEFAULT_CACHE_BYTES
from termspace.segments.ids import Id
from termspace.weighting import Weighting

if TYPE_CHECKING:
    from termspace.similarity.clusters import Clusters
    from termspace.similarity.export import Matrix


class Vectorising(Searching):
    def _change(self, change: Callable[[State], State]) -> None:
        raise NotImplementedError

    @classmethod
    def from_vectors(
        cls,
        vectors: Any,
        *,
        ids: Iterable[Id] | None = None,
        terms: Iterable[str] | None = None,
        metadata: Iterable[Mapping[str, Any] | None] | None = None,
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
        settings = Settings.checked(given_weights=True, threads=threads, cache_bytes=cache_bytes)
        return cls._of(State(settings).add(as_documents(vectors, terms), ids, metadata))

    def add_vectors(
        self,
        vectors: Any,
        *,
        ids: Iterable[Id] | None = None,
        terms: Iterable[str] | None = None,
        metadata: Iterable[Mapping[str, Any] | None] | None = None,
        upsert: bool = False,
    ) -> None:
        """`add`, or `upsert`, for whatever `from_vectors` takes."""
        if not self._state.settings.given_weights:
            raise TypeError("this index holds texts; vectors go in one made by Index.from_vectors")
        if upsert and ids is None:
            raise ValueError("upsert needs ids=")
        documents = as_documents(vectors, terms)
        self._change(lambda state: state.add(documents, ids, metadata, upsert=upsert))

    def matrix(self, weighting: Weighting | str | None = None) -> "Matrix":
        """The documents' weights as a SciPy CSR array, with its columns' terms and rows' ids."""
        from termspace.similarity import export

        state = self._state
        return export.matrix(state.collection, state.settings.model(weighting))

    def keywords(
        self, id: Id, k: int = 10, *, weighting: Weighting | str | None = None
    ) -> dict[str, float]:
        """A document's k heaviest terms with their weights, by default under `ltc`."""
        from termspace.similarity import centroids

        state = self._state
        number, k = state.snapshot.numbers([id]), check_integer("k", k, 0)
        return centroids.keywords(state.collection, _with_idf(state, weighting), number, k)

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
        from termspace.similarity import clusters

        state = self._state
        return clusters.cluster(
            state.collection,
            _with_idf(state, weighting),
            n,
            seed=seed,
            restarts=restarts,
            terms=terms,
            threads=state.settings.threads_for(threads),
        )


def _with_idf(state: State, weighting: Weighting | str | None) -> Weighting:
    """The index's own weighting will not do as a default: most keep idf on the query's side."""
    from termspace.similarity.centroids import LTC

    if weighting is None and not state.settings.given_weights:
        return LTC
    return state.settings.model(weighting)
