"""`Searcher`: an index as it was at one moment."""

import copy
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from operator import length_hint
from typing import TYPE_CHECKING, Any, Unpack

from termspace._base.arrays import Array, Numbers, Scores
from termspace._base.batches import chunked, detached, iterate
from termspace._base.checks import check_integer, check_number
from termspace._base.lazy import LazyModule, lazy
from termspace._base.progress import progress_bar
from termspace.analysis import Analyzer
from termspace.columns.table import check_field
from termspace.errors import CorruptIndexError
from termspace.indexing.settings import Settings, VectorSettings
from termspace.indexing.state import State
from termspace.query.kinds import Query, Structured
from termspace.scoring._queries import Queries
from termspace.scoring.boosts import check_boost
from termspace.scoring.scorer import Scorer, Scorers
from termspace.search.hits import Batch, Hits, IndexHits, ListedBatch
from termspace.search.request import (
    PAGE_OPTIONS,
    Filters,
    Options,
    PageOptions,
    Request,
    Scope,
    chunk_size,
)
from termspace.search.restrictions import Restrictions
from termspace.search.snippets import Marks
from termspace.search.statistics import (
    CollectionStatistics,
    DocumentStatistics,
    TermStatistics,
    of_collection,
    of_document,
    of_terms,
)
from termspace.segments.ids import Id, Ids, kind_of
from termspace.segments.rows import gather, read_texts
from termspace.segments.snapshot import Snapshot
from termspace.weighting import Weighting
from termspace.weighting.collection import Collection

if TYPE_CHECKING:
    from termspace.columns.gathered import Gathered
    from termspace.indexing import writer
    from termspace.query import interpreter, spelling
    from termspace.query._tree import Tree
    from termspace.scoring import fields as field_scoring
    from termspace.scoring import structured
    from termspace.search import checking, explanation, marks, numbering, pager, pages
    from termspace.search.numbering import Numbering
    from termspace.search.pager import Pager
else:
    writer = LazyModule("termspace.indexing.writer")
    interpreter = LazyModule("termspace.query.interpreter")
    spelling = LazyModule("termspace.query.spelling")
    field_scoring = LazyModule("termspace.scoring.fields")
    structured = LazyModule("termspace.scoring.structured")
    explanation = LazyModule("termspace.search.explanation")
    checking = LazyModule("termspace.search.checking")
    numbering = LazyModule("termspace.search.numbering")
    marks = LazyModule("termspace.search.marks")
    pager = LazyModule("termspace.search.pager")
    pages = LazyModule("termspace.search.pages")


class Searcher:
    """An immutable view of an index, from `Index.searcher()`. Later changes do not show in it.

    It searches, scores, explains and looks documents up as `Index` does, whose methods of the same
    names describe these. The others serve this package. Any number of threads may use it.
    """

    def __init__(self, state: State, collection: Collection | None = None) -> None:
        """A shard's `collection` has the statistics of all the shards."""
        if not isinstance(state, State):
            raise TypeError("take a Searcher from an index, with index.searcher()")
        vars(self).update(state=state, settings=state.settings, snapshot=state.snapshot)
        if collection is not None:
            vars(self)["collection"] = collection

    state: State
    settings: Settings
    snapshot: Snapshot

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a Searcher is immutable; change its Index, and take a new one")

    def __delattr__(self, name: str) -> None:
        self.__setattr__(name, None)

    def __reduce__(self) -> tuple[Any, ...]:
        return Searcher, (writer.Writer(self.state).purged(),)

    @lazy
    def collection(self) -> Collection:
        return Collection(self.snapshot)

    @lazy
    def scorers(self) -> Scorers:
        return Scorers(self.collection, self.settings.cache_bytes)

    @lazy
    def _own_scorer(self) -> Scorer:
        return self.scorer(None)

    @lazy
    def _field_scorers(self) -> "field_scoring.FieldScorers":
        return field_scoring.FieldScorers(self.scorers, self.settings)

    @lazy
    def _restrictions(self) -> Restrictions:
        return Restrictions(self.collection, self.settings, self.state.metadata_kinds)

    @lazy
    def _interpreter(self) -> "interpreter.Interpreter":
        return interpreter.Interpreter(self.collection, self.settings)

    def _read(self, query: Query, proximity: bool) -> "Tree":
        return self._interpreter.read(query, proximity)

    def _weighed(self, query: Query, weighting: Weighting | str | None) -> "structured.WeighedTree":
        return structured.WeighedTree(self.scorer(weighting), self._read(query, False))

    def searcher(self) -> "Searcher":
        """Itself, so that the functions which evaluate an index take a `Searcher` too."""
        return self

    @property
    def weighting(self) -> Weighting:
        return self.settings.weighting

    @property
    def analyzer(self) -> Analyzer:
        return self.settings.analyzer

    @property
    def fields(self) -> dict[str, int] | None:
        return None if self.settings.fields is None else dict(self.settings.fields)

    @property
    def notes(self) -> dict[str, Any]:
        return copy.deepcopy(dict(self.settings.notes))

    def prepare_successor(self, new: "Searcher") -> None:
        """If this one is in use, the next is made ready, so that no search waits for a change."""
        if (scorers := vars(self).get("scorers")) and scorers.is_serving(new.settings.weighting):
            with suppress(CorruptIndexError):  # which is for a search to report
                new.scorers.prepare(new.settings.weighting)
                _ = new.snapshot.ids

    def release(self) -> None:
        """Let go of the caches, which hits that users keep would otherwise hold on to."""
        caches = "scorers", "_own_scorer", "_field_scorers", "_restrictions", "_interpreter"
        for name in ("collection", *caches):
            vars(self).pop(name, None)

    def scorer(self, weighting: Weighting | str | None) -> Scorer:
        return self.scorers[self.settings.model(weighting)]

    def request(
        self,
        k: int,
        *,
        weighting: Weighting | str | None = None,
        where: Mapping[str, Any] | None = None,
        ids: Iterable[Id] | None = None,
        require: str | Iterable[str] | None = None,
        exclude: str | Iterable[str] | None = None,
        min_score: float | None = None,
        fields: Mapping[str, float] | None = None,
        boost: str | None = None,
        proximity: bool = False,
        **unknown: object,
    ) -> Request:
        if unknown:
            known = ", ".join(Options.__annotations__)
            known += f"; `search` and its batches also have {', '.join(sorted(PAGE_OPTIONS))}"
            raise TypeError(f"a search has no option {next(iter(unknown))!r}; it has {known}")
        k, scorer, least = check_integer("k", k, 0), self.scorer(weighting), -math.inf
        if min_score is not None and min_score != least:
            least = check_number("min_score", min_score)
        if boost is not None and self.snapshot.parts:
            check_boost(boost, self.state.metadata_kinds)
            scorer = self.scorers.boosted(scorer.weighting, boost)
        read = self._read
        if fields is not None and (reweighed := self._field_scorers.reweighed(scorer, fields)):
            scorer, read = reweighed, reweighed.interpreter.read
        allowed = self._restrictions.allowed(where, ids, require, exclude)
        return Request(self.settings, scorer, k, allowed, least, read, proximity)

    def pager(
        self, k: int, options: Mapping[str, Any], layout: "pages.Layout | None" = None
    ) -> "Pager":
        rest, kinds = dict(options), self.state.metadata_kinds if self.snapshot.parts else None
        return pager.Pager(self, k, rest, layout or pages.Layout.taken_from(rest, kinds))

    def count(self, query: Query | None, **options: Unpack[Options]) -> int:
        if query is not None and not options:
            return self._interpreter.read(query).count(None)
        return self.total(query, (self.request(0, **options).allowed, options))

    def total(self, query: Query | None, scope: Scope) -> int:
        return pager.total(self, query, scope)

    def search(self, query: Query | None, k: int = 10, **options: Unpack[PageOptions]) -> Hits:
        if type(query) is str and not options:  # the commonest call, so the shortest way
            queries = Queries([query], self.settings.analyze)
            numbers, scores = self._own_scorer.search_one(queries, check_integer("k", k, 0))
            return IndexHits(self, numbers, scores, query, (None, options))
        if query is None or (options and not PAGE_OPTIONS.isdisjoint(options)):
            return self.pager(k, options)(query)
        if type(query) is not str:
            if isinstance(query, Structured) and not options:  # a search box's commonest call
                weighed = structured.WeighedTree(self._own_scorer, self._interpreter.read(query))
                ranked = weighed.search(check_integer("k", k, 0), None, -math.inf)
                return IndexHits(self, *ranked, query, (None, options))
            query = detached(query)  # snippets will read it later
        request = self.request(k, **options)
        found = request.run(request.prepare([query]))
        return IndexHits(self, found.documents, found.scores, query, request.scope(options))

    def search_batch(
        self,
        queries: Iterable[Query],
        k: int = 10,
        *,
        threads: int | None = None,
        **options: Unpack[PageOptions],
    ) -> Batch:
        if not PAGE_OPTIONS.isdisjoint(options):
            return ListedBatch(self.pager(k, options).each(queries, threads))
        request = self.request(k, **options)
        chunks = list(request.ranked(queries, threads))
        return Batch(self, chunks, request.scope(options))

    def search_stream(
        self,
        queries: Iterable[Query],
        k: int = 10,
        *,
        threads: int | None = None,
        progress: bool | None = None,
        **options: Unpack[PageOptions],
    ) -> Iterator[Batch]:
        each: Iterator[Batch]
        size = length_hint(queries)
        if PAGE_OPTIONS.isdisjoint(options):
            request = self.request(k, **options)
            chunks, scope = request.ranked(queries, threads), request.scope(options)
            each = (Batch(self, [chunk], scope) for chunk in chunks)
        else:
            pages = self.pager(k, options).each(queries, threads)
            each = map(ListedBatch, chunked(pages, chunk_size(k)))

        def batches() -> Iterator[Batch]:
            with progress_bar(progress, "Searching", "queries", size) as advance:
                for batch in each:
                    advance(len(batch))
                    yield batch

        return batches()

    def query_vector(
        self, query: Query, *, weighting: Weighting | str | None = None
    ) -> dict[str, float]:
        if isinstance(query, Structured):
            return self._weighed(query, weighting).vector()
        return self.scorer(weighting).weigh(Queries([query], self.settings.analyze)).vectors()[0]

    def marks(self, query: Query | None) -> Marks:
        """What snippets look for, under the index's own weighting."""
        if isinstance(query, Structured):
            return marks.marks_of(self._weighed(query, None), list(self.fields or ()))
        return Marks(self.query_vector([] if query is None else query), {}, {})

    def complete(self, text: str, k: int = 10, **filters: Unpack[Filters]) -> list[str]:
        speller = spelling.Speller(self.lexicon(**filters), self.settings)
        return speller.complete(text, check_integer("k", k, 0))

    def suggest(self, text: str, **filters: Unpack[Filters]) -> str:
        return spelling.Speller(self.lexicon(**filters), self.settings).suggest(text)

    def lexicon(
        self, *, where: Any = None, ids: Any = None, require: Any = None, exclude: Any = None
    ) -> "spelling.IndexLexicon":
        allowed = self._restrictions.allowed(where, ids, require, exclude)
        return spelling.IndexLexicon(self._interpreter, allowed)

    def boosted_query(
        self, boosts: Mapping[str, float], *, weighting: Weighting | str | None = None
    ) -> dict[str, float]:
        if not isinstance(boosts, Mapping):
            raise TypeError(f"boosts must map texts to numbers, not be a {type(boosts).__name__}")
        factors = defaultdict(list)
        for text, boost in boosts.items():
            factor = check_number(f"the boost of {text!r}", boost)
            for term in self.settings.analyze(text):
                factors[term].append(factor)
        terms = [term for term, each in factors.items() for _ in each]
        vector = self.query_vector(terms, weighting=weighting)
        return {t: weight * sum(factors[t]) / len(factors[t]) for t, weight in vector.items()}

    def score(
        self,
        query: Query,
        ids: Iterable[Id],
        *,
        weighting: Weighting | str | None = None,
        fields: Mapping[str, float] | None = None,
        proximity: bool = False,
    ) -> Scores:
        request = self.request(0, weighting=weighting, fields=fields, proximity=proximity)
        numbers = self.snapshot.numbers(list(iterate("ids", ids)))
        return request.score(request.prepare([query]), numbers)

    def explain(
        self,
        query: Query,
        id: Id,
        *,
        weighting: Weighting | str | None = None,
        fields: Mapping[str, float] | None = None,
        proximity: bool = False,
    ) -> "explanation.Explanation":
        request = self.request(0, weighting=weighting, fields=fields)
        if proximity or isinstance(query, Structured):
            tree = request.read(query, proximity)
            return explanation.explain_tree(structured.WeighedTree(request.scorer, tree), id)
        return explanation.explain(request.scorer, query, self.settings.analyze, id)

    def statistics(self) -> CollectionStatistics:
        return of_collection(self.collection)

    def term_statistics(
        self, terms: str | Iterable[str] | None = None
    ) -> dict[str, TermStatistics]:
        given = self.settings.analyze(terms) if isinstance(terms, str) else terms
        return of_terms(self.collection, given)

    def document_statistics(self, id: Id) -> DocumentStatistics:
        return of_document(self.collection, self.snapshot.number(id))

    @property
    def ids(self) -> Array:
        return self.snapshot.ids.take(self.snapshot.live)

    @property
    def metadata_kinds(self) -> dict[str, str]:
        """Each metadata field's kind of value: "empty" while it has had only nulls."""
        return dict(self.state.metadata_kinds)

    @property
    def next_id(self) -> int | None:
        """The number that the next document would get; None if the ids are your own."""
        return self.state.next_id

    @property
    def id_type(self) -> type | None:
        """int or str; None while there are no documents."""
        return self.snapshot.id_kind

    @property
    def numbering(self) -> "Numbering":
        return numbering.Numbering(self.snapshot)

    @property
    def segment_count(self) -> int:
        return len(self.snapshot.parts)

    @property
    def has_given_weights(self) -> bool:
        """Whether it was made by `Index.from_vectors`."""
        return isinstance(self.settings, VectorSettings)

    @property
    def own_weighting(self) -> str | None:
        """The name of your own class, if that is the saved default and `open` was given a model."""
        return (self.settings.saved_weighting or {}).get("own")

    def model(self, weighting: Weighting | str | None = None) -> Weighting:
        """What a search would rank by, given this `weighting`."""
        return self.settings.model(weighting)

    def check(self, name: str = "the index") -> list[str]:
        """Read everything, and raise CorruptIndexError at any damage. Returns what is in doubt."""
        return checking.check(self.state, name)

    def __len__(self) -> int:
        return self.snapshot.documents

    def __iter__(self) -> Iterator[Any]:
        ids: list[Any] = self.ids.tolist()
        return iter(ids)

    def __contains__(self, id: object) -> bool:
        kind = kind_of(id)
        if kind is None or (kind is int and not -(2**63) <= id < 2**63):  # type: ignore[operator]
            return False
        return bool(self.snapshot.locate(Ids.of([id]))[0] >= 0)

    def __getitem__(self, id: Id) -> Any:
        return self.stored(self.snapshot.number(id))

    def stored(self, number: int) -> Any:
        segment, local = self.snapshot.place(number)
        if segment.texts is None:
            raise ValueError("this index does not keep its texts; build it with store=True")
        document = segment.texts[local]
        if isinstance(document, dict) != bool(self.settings.fields):
            raise CorruptIndexError("the index is damaged: its stored text lacks its fields")
        return document

    def metadata(self, id: Id) -> dict[str, Any]:
        return self.snapshot.metadata(self.snapshot.number(id))

    def gather(self, name: str, numbers: Numbers) -> "Gathered":
        kind = check_field(name, self.state.metadata_kinds) if self.snapshot.parts else None
        return gather(self.snapshot, name, numbers, kind)

    def column(self, name: str) -> Array:
        return self.gather(name, self.snapshot.live).values()

    def texts(self) -> list[Any]:
        return read_texts(self.snapshot, self.snapshot.live)

    def __repr__(self) -> str:
        return f"<Searcher of {len(self):,} documents>"
