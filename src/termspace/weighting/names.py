"""Weightings by name, and as plain data for a saved index."""

from dataclasses import asdict
from functools import lru_cache
from typing import Any

from termspace.weighting.bm25 import BM25
from termspace.weighting.dirichlet import Dirichlet
from termspace.weighting.dot_product import DotProduct
from termspace.weighting.model import Weighting
from termspace.weighting.pivoted import Pivoted
from termspace.weighting.sklearn_tfidf import SklearnTfidf
from termspace.weighting.smart import Smart

DEFAULT = Smart("lnc.ltc", slope=0.75)

NAMED: dict[str, Weighting] = {
    "default": DEFAULT,
    "bm25": BM25(),
    "bm25-lucene": BM25(),
    "bm25-robertson": BM25(variant="robertson"),
    "bm25-atire": BM25(variant="atire"),
    "bm25l": BM25(variant="bm25l"),
    "bm25+": BM25(variant="bm25+"),
    "dirichlet": Dirichlet(),
    "pivoted": Pivoted(),
    "sklearn": SklearnTfidf(),
}
_MODELS: dict[str, type[Weighting]] = {
    model.__name__: model for model in (BM25, Dirichlet, DotProduct, Pivoted, SklearnTfidf, Smart)
}


def resolve(weighting: Weighting | str) -> Weighting:
    if isinstance(weighting, str):
        return _parse(weighting)
    if not isinstance(weighting, Weighting):
        raise TypeError(f"a weighting is a name or an instance of Weighting, not {weighting!r}")
    return weighting


@lru_cache(maxsize=256)
def _parse(name: str) -> Weighting:
    if name.lower() in NAMED:
        return NAMED[name.lower()]
    if "." in name or len(name) == 3:
        return Smart(name)
    raise ValueError(
        f"unknown weighting {name!r}: use a SMART scheme such as 'lnc.ltc', or {', '.join(NAMED)}"
    )


def describe(weighting: Weighting) -> dict[str, Any]:
    """A user's model is only named: files hold no code."""
    name = type(weighting).__name__
    if _MODELS.get(name) is type(weighting):
        return {"model": name, "parameters": asdict(weighting)}
    return {"own": repr(weighting)}


def restore(description: dict[str, Any]) -> Weighting | None:
    """The described weighting, or None for a user's model."""
    if "own" in description:
        return None
    return _MODELS[description["model"]](**description["parameters"])
