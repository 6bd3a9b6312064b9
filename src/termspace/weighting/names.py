"""Weightings by name, and as plain data for a saved index."""

import math
from collections.abc import Mapping
from dataclasses import asdict, fields, replace
from functools import lru_cache
from typing import Any

from termspace.weighting.model import Weighting
from termspace.weighting.models.bm25 import BM25
from termspace.weighting.models.dirichlet import Dirichlet
from termspace.weighting.models.dot_product import DotProduct
from termspace.weighting.models.pivoted import Pivoted
from termspace.weighting.models.sklearn_tfidf import SklearnTfidf
from termspace.weighting.models.smart import Smart

DEFAULT = BM25()
TFIDF = Smart("lnc.ltc", slope=0.75)

NAMED: dict[str, Weighting] = {
    "bm25": BM25(),
    "bm25-lucene": BM25(),
    "bm25-robertson": BM25(variant="robertson"),
    "bm25-atire": BM25(variant="atire"),
    "bm25l": BM25(variant="bm25l"),
    "bm25+": BM25(variant="bm25+"),
    "dirichlet": Dirichlet(),
    "pivoted": Pivoted(),
    "sklearn": SklearnTfidf(),
    "tfidf": TFIDF,
    "default": DEFAULT,
}
_MODELS: dict[str, type[Weighting]] = {
    model.__name__: model for model in (BM25, Dirichlet, DotProduct, Pivoted, SklearnTfidf, Smart)
}
_WORDS = {"true": True, "false": False, "none": None, "e": math.e}


def resolve(weighting: Weighting | str) -> Weighting:
    """A model, or the one that a string names, as in "lnc.ltc" or "bm25:k1=0.9,b=0.4"."""
    if isinstance(weighting, str):
        return _parse(weighting)
    if not isinstance(weighting, Weighting):
        raise TypeError(f"a weighting is a name or an instance of Weighting, not {weighting!r}")
    return weighting


@lru_cache(maxsize=256)
def _parse(text: str) -> Weighting:
    name, colon, settings = (part.strip() for part in text.partition(":"))
    if name.lower() in NAMED:
        model = NAMED[name.lower()]
    elif name.endswith(".py"):
        raise ValueError(
            f"{text!r} is not a weighting's name: pass an instance of your model, in Python. "
            "Only the commands that evaluate load one from a file"
        )
    elif "." in name or len(name) == 3:
        model = Smart(name)
    else:
        raise ValueError(
            f"unknown weighting {name!r}: use a SMART scheme such as 'lnc.ltc', "
            f"or {', '.join(NAMED)}"
        )
    if not colon:
        return model
    values = {key: parse_value(value) for key, value in split_settings(settings).items()}
    try:
        return with_parameters(model, values)
    except TypeError as error:
        raise ValueError(str(error)) from None  # the argument's type, a string, was right


def split_settings(settings: str) -> dict[str, str]:
    values = {}
    for setting in settings.split(","):
        key, equals, value = (part.strip() for part in setting.partition("="))
        if not equals:
            raise ValueError(f"write parameters as in 'bm25:k1=0.9,b=0.4', not {setting!r}")
        if key in values:
            raise ValueError(f"the parameter {key!r} is given twice")
        values[key] = value
    return values


def parse_value(text: str) -> Any:
    """A parameter's value as it is written in a name: a number, true, false, none, e or a word."""
    try:
        return float(text)
    except ValueError:
        return _WORDS.get(text.lower(), text)


def with_parameters(model: Weighting, values: Mapping[str, Any]) -> Weighting:
    """A copy of a model with other parameters."""
    known = [field.name for field in fields(model)]
    for key in values:
        if key not in known:
            raise ValueError(
                f"{type(model).__name__} has no parameter {key!r}; "
                f"it has {', '.join(known) or 'none'}"
            )
    return replace(model, **values)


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
