"""The choices that an index is built with."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from termspace._base.batches import thread_count
from termspace._base.checks import check_integer
from termspace.analysis import Analyzer
from termspace.indexing.chunks import Inverter
from termspace.indexing.given_weights import invert_vectors
from termspace.indexing.invert import TextInverter
from termspace.scoring.cache import DEFAULT_CACHE_BYTES
from termspace.weighting import DEFAULT, DotProduct, Weighting, resolve

MAX_FIELD_WEIGHT = 1_000_000


@dataclass(frozen=True)
class Settings:
    analyzer: Analyzer
    weighting: Weighting
    fields: dict[str, int] | None = None
    store: bool = False
    given_weights: bool = False  # made by `from_vectors`
    threads: int | None = None  # like cache_bytes, a matter for this process: not saved
    cache_bytes: int = DEFAULT_CACHE_BYTES
    saved_weighting: dict[str, Any] | None = None  # the folder's default, if `open` got another
    notes: Mapping[str, Any] = field(default_factory=dict)  # JSON values, saved but never read here

    @staticmethod
    def checked(
        analyzer: Analyzer | None = None,
        weighting: Weighting | str | None = None,
        fields: Mapping[str, int] | None = None,
        store: bool = False,
        given_weights: bool = False,
        threads: int | None = None,
        cache_bytes: int = DEFAULT_CACHE_BYTES,
    ) -> "Settings":
        if analyzer is not None and not isinstance(analyzer, Analyzer):
            raise TypeError(
                f"analyzer must be an Analyzer, not {analyzer!r}; "
                "a function goes in Analyzer(tokenizer=...)"
            )
        default = DotProduct() if given_weights else DEFAULT
        return Settings(
            analyzer or Analyzer(),
            default if weighting is None else resolve(weighting),
            None if fields is None else _check_fields(fields),
            bool(store),
            bool(given_weights),
            None if threads is None else thread_count(threads),
            check_integer("cache_bytes", cache_bytes, 0),
        )

    def noted(self, notes: Mapping[str, Any]) -> "Settings":
        """With a copy of these notes, which must be JSON."""
        return replace(self, notes=json.loads(json.dumps(dict(notes), allow_nan=False)))

    def model(self, weighting: Weighting | str | None) -> Weighting:
        """The user's choice of weighting for one call."""
        if weighting is None:
            return self.weighting
        model = resolve(weighting)
        if self.given_weights and model != DotProduct():
            raise ValueError("an index of given weights is searched by dot product only")
        return model

    @property
    def analyze(self) -> Callable[[str], list[str]]:
        return _refuse_text if self.given_weights else self.analyzer

    def inverter(self) -> Inverter:
        return invert_vectors if self.given_weights else TextInverter(self.analyzer, self.fields)

    def threads_for(self, asked: int | None) -> int:
        """The threads of one call, whose own `threads` overrides the index's."""
        return thread_count(self.threads if asked is None else asked)

    def build_threads(self) -> int:
        # A user's tokenizer may not be safe on threads, unless they say so by asking for some.
        if self.threads is None and self.analyzer.tokenizer is not None:
            return 1
        return thread_count(self.threads)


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
