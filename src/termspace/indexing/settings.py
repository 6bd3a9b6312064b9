"""The choices that an index is built with."""

import json
from collections.abc import Callable, Mapping
from dataclasses import field, replace
from typing import Any, ClassVar, Self

from termspace._base.batches import thread_count
from termspace._base.checks import check_integer
from termspace._base.light_dataclass import light_dataclass
from termspace.analysis import Analyzer
from termspace.analysis.tokens import Alternatives
from termspace.indexing.kept_words import KeptWords
from termspace.segments.snapshot import Snapshot
from termspace.weighting import DEFAULT, DotProduct, SklearnTfidf, Smart, Weighting, resolve

DEFAULT_MEMORY = 10**9  # of a build
DEFAULT_CACHE_BYTES = 4 << 30
MAX_FIELD_WEIGHT = 1_000_000


@light_dataclass
class Settings:
    """Those of an index of texts. `VectorSettings` holds all that differs for given weights."""

    analyzer: Analyzer
    weighting: Weighting
    fields: dict[str, int] | None = None
    store: bool = False
    threads: int | None = None  # like cache_bytes, a matter for this process: not saved
    cache_bytes: int = DEFAULT_CACHE_BYTES
    saved_weighting: dict[str, Any] | None = None  # the folder's default, if `open` got another
    notes: Mapping[str, Any] = field(default_factory=dict)  # JSON values, saved but never read here
    positions: bool = True
    sections: bool = True  # lists for each field and each word as written; format 1 had none
    other_stemmers: frozenset[str] = frozenset()  # versions whose terms the analyzer looks up
    other_shards: tuple[Snapshot, ...] = ()  # whose words it looks up too

    holds: ClassVar[str] = "texts"
    # The defaults for judging what a document is about; for the same at unit length; and for
    # comparing documents. Most ranking models will not do, since they keep idf for the query.
    topical: ClassVar[Weighting] = Smart("ltc.ltc")
    unit: ClassVar[Smart] = Smart("ltc.ltc")
    cosine: ClassVar[Weighting] = SklearnTfidf(sublinear_tf=True)  # its idf is never 0

    @classmethod
    def checked(
        cls,
        analyzer: Analyzer | None = None,
        weighting: Weighting | str | None = None,
        fields: Mapping[str, int] | None = None,
        store: bool = False,
        threads: int | None = None,
        cache_bytes: int = DEFAULT_CACHE_BYTES,
        positions: bool = True,
    ) -> Self:
        if analyzer is not None and not isinstance(analyzer, Analyzer):
            raise TypeError(
                f"analyzer must be an Analyzer, not {analyzer!r}; "
                "a function goes in Analyzer(tokenizer=...)"
            )
        if analyzer and not isinstance(analyzer.lookup, KeptWords | None):
            raise ValueError(
                "an index cannot save an analyzer's lookup; to give words terms of your own, "
                "replace them in Analyzer(tokenizer=...)"
            )
        return cls(
            analyzer.with_lookup(None) if analyzer else Analyzer(),  # it may be another index's
            DEFAULT if weighting is None else resolve(weighting),
            None if fields is None else _check_fields(fields),
            bool(store),
            None if threads is None else thread_count(threads),
            check_integer("cache_bytes", cache_bytes, 0),
            positions=bool(positions) and cls.holds == "texts",
            sections=cls.holds == "texts",
        )

    @property
    def keeps_words(self) -> bool:
        """Whether words as written have their own lists. Without a stemmer they are the terms."""
        return self.sections and self.analyzer.stemmer is not None

    def minding_words(self, snapshot: Snapshot) -> Self:
        """If another version stemmed any of these documents, their words keep their terms."""
        if not self.keeps_words:
            return self
        kept = KeptWords((snapshot, *self.other_shards))
        others = kept.stemmers - {self.analyzer.stemmer_version}
        if not others and not self.other_stemmers:
            return self
        analyzer = self.analyzer.with_lookup(kept if others else None)
        return replace(self, analyzer=analyzer, other_stemmers=others)

    def noted(self, notes: Mapping[str, Any]) -> Self:
        """With a copy of these notes, which must be JSON."""
        return replace(self, notes=json.loads(json.dumps(dict(notes), allow_nan=False)))

    def model(self, weighting: Weighting | str | None) -> Weighting:
        """The user's choice of weighting for one search."""
        return self.weighting if weighting is None else resolve(weighting)

    def topical_model(self, weighting: Weighting | str | None) -> Weighting:
        return self.topical if weighting is None else self.model(weighting)

    def cosine_model(self, weighting: Weighting | str | None) -> Weighting:
        """The user's choice of weighting for one comparison of documents."""
        return self.cosine if weighting is None else resolve(weighting)

    @property
    def analyze(self) -> Callable[[str], list[str]]:
        """What gives the terms of a query."""
        return self.analyzer

    def terms_of(self, word: str) -> list[str]:
        """The terms of a word in a filter or a table of synonyms."""
        return self.analyzer(word)

    def alternatives(self, word: str) -> Alternatives:
        """The same terms, with those of different stemmers told apart."""
        return self.analyzer.alternatives(word)

    def threads_for(self, asked: int | None) -> int:
        """The threads of one call, whose own `threads` overrides the index's."""
        return thread_count(self.threads if asked is None else asked)

    def build_threads(self) -> int:
        # A user's tokenizer may not be safe on threads, unless they say so by asking for some.
        if self.threads is None and self.analyzer.user_tokenizer is not None:
            return 1
        return thread_count(self.threads)


class VectorSettings(Settings):
    """Those of an index of given weights, which need no analysis and no idf."""

    holds = "given weights"
    topical = DotProduct()
    unit = cosine = Smart("nnc.nnc")

    def model(self, weighting: Weighting | str | None) -> Weighting:
        if (model := super().model(weighting)) != self.topical:
            raise ValueError("an index of given weights is searched by dot product only")
        return model

    def cosine_model(self, weighting: Weighting | str | None) -> Weighting:
        if (model := super().cosine_model(weighting)) != self.cosine:
            raise ValueError(
                "given weights are compared by their own cosine only, which is 'nnc.nnc'"
            )
        return model

    @property
    def analyze(self) -> Callable[[str], list[str]]:
        return _refuse_text

    def terms_of(self, word: str) -> list[str]:
        return [word]

    def alternatives(self, word: str) -> Alternatives:
        return (((word,),),)


def _refuse_text(text: str) -> list[str]:
    raise TypeError("an index of given weights has no analyzer: give a mapping of term to weight")


def _check_fields(fields: Mapping[str, int]) -> dict[str, int]:
    if not isinstance(fields, Mapping) or not fields or not all(isinstance(f, str) for f in fields):
        raise TypeError(f"fields must map names to weights, as in {{'title': 3}}, not {fields!r}")
    checked = {
        name: check_integer(f"the weight of the field {name!r}", weight, 1)
        for name, weight in fields.items()
    }
    if max(checked.values()) > MAX_FIELD_WEIGHT:
        raise ValueError(f"a field's weight must be at most {MAX_FIELD_WEIGHT:,}")
    return checked
