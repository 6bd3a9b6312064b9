"""What the built-in models declare about their formulas, so that compiled code can run them.

Nearly every textbook weight is `local(tf) * idf / D` or `tf / (tf + k1 D)`, where the divisor
`D = a + b x` is a straight line in one measure `x` of the vector, such as its length or its norm.
"""

import math
from dataclasses import asdict, dataclass, fields
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from termspace._base.arrays import Floats
from termspace._base.lazy import lazy
from termspace.weighting._shapes import LocalWeights, damped_weights, idf_weights, local_weights
from termspace.weighting.model import Factors, Weighting
from termspace.weighting.terms import Statistic, Statistics, Terms


class Idf(NamedTuple):
    """`log((N + n_plus) / (df + df_plus)) + plus`.

    As `odds`, it has N - df in place of N, and is never negative.
    """

    n_plus: float = 0.0
    df_plus: float = 0.0
    odds: bool = False
    plus: float = 0.0


@dataclass(frozen=True)
class TfIdf:
    """`local(tf) * idf`. As a formula it is a value, so equal ones share the documents' norms."""

    letter: str = "n"  # SMART's, for the local weight
    idf: Idf | None = None
    log_base: float = math.e

    @property
    def reads_tf_alone(self) -> bool:
        """Whether the local weight does. SMART's a and L read the rest of the vector too."""
        return self.letter not in "aL"

    @lazy
    def compiled_local(self) -> dict[str, Any]:
        letter = "l" if self.letter == "L" else self.letter
        return {"letter": ord(letter), "log_of_base": math.log(self.log_base)}

    @lazy
    def compiled_idf(self) -> dict[str, Any]:
        log_of_base = math.log(self.log_base) if self.idf else 0.0
        return (self.idf or Idf())._asdict() | {"log_of_base": log_of_base}

    @property
    def local_weights(self) -> LocalWeights:
        return _local_weights(*self.compiled_local.values())

    def local_of(self, tf: Floats) -> Floats:
        return tf if self.letter == "n" else local_weights(tf, self.compiled_local)

    def idf_of(self, documents: int, df: Floats) -> Floats:
        return idf_weights(documents, df, self.compiled_idf)

    def local(self, terms: Terms) -> Floats:
        if self.letter == "a":
            return 0.5 + 0.5 * terms.tf / terms.max_tf
        if self.letter == "L":
            return self.local_of(terms.tf) / self.local_of(terms.length / terms.distinct)
        return self.local_of(terms.tf)

    def global_(self, terms: Terms) -> Floats | float:
        return self.idf_of(terms.collection.documents, terms.df) if self.idf else 1.0

    def __call__(self, terms: Terms) -> Floats:
        return self.local(terms) * self.global_(terms) if self.idf else self.local(terms)


@lru_cache(maxsize=64)
def _local_weights(letter: int, log_of_base: float) -> LocalWeights:
    return LocalWeights({"letter": letter, "log_of_base": log_of_base})


class Saturation(NamedTuple):
    """`gain * tf / (tf + k1 D) + delta`, in place of `tf / D`."""

    k1: float
    gain: float = 1.0
    delta: float = 0.0
    shifts: bool = False  # delta is added to tf / D instead


class Shape(NamedTuple):
    """The weights of one side, queries or documents."""

    tfidf: TfIdf = TfIdf()
    x: Statistic | int | None = None  # 1 or 2 stands for that norm of `tfidf`; None for D = 1
    a: float = 0.0
    b: float = 1.0
    saturation: Saturation | None = None

    @property
    def compiled_damping(self) -> dict[str, Any]:
        saturation = (self.saturation or Saturation(0.0))._asdict()
        return saturation | {"a": self.a, "b": self.b, "saturates": bool(self.saturation)}

    def _measure(self, terms: Terms) -> Floats:
        if isinstance(self.x, int):
            return terms.norm(self.tfidf, self.x)
        return np.ones_like(terms.tf) if self.x is None else getattr(terms, self.x)

    def divisors(self, terms: Terms) -> Floats:
        return self.a + self.b * self._measure(terms)

    def weights(self, terms: Terms) -> Floats:
        if self.x is None:
            return self.tfidf(terms)
        return damped_weights(self.tfidf(terms), self._measure(terms), self.compiled_damping)

    def factors(self, terms: Terms) -> Factors:
        return Factors(self.tfidf.local(terms), self.tfidf.global_(terms), self.divisors(terms))


class BuiltIn(Weighting):
    """A model that declares a shape for each side, from which its formulas follow.

    One whose document weights have no such shape gives None, and writes that formula itself.
    """

    def query_shape(self, collection: Statistics) -> Shape:
        return Shape()

    def document_shape(self, collection: Statistics) -> Shape | None:
        return Shape()

    def query_weights(self, terms: Terms) -> Floats:
        return self.query_shape(terms.collection).weights(terms)

    def document_weights(self, terms: Terms) -> Floats:
        return (self.document_shape(terms.collection) or Shape()).weights(terms)

    def query_factors(self, terms: Terms) -> Factors:
        return self.query_shape(terms.collection).factors(terms)

    def document_factors(self, terms: Terms) -> Factors:
        shape = self.document_shape(terms.collection)
        return shape.factors(terms) if shape else super().document_factors(terms)

    def _name(self) -> tuple[str, str]:
        """What `resolve` calls this model, and the parameter which that name settles, if any."""
        return type(self).__name__.lower(), ""

    def __str__(self) -> str:
        """The short name that stands for this model, such as `bm25:k1=0.9`."""
        if not fields(self) or declared(self) is None:
            return repr(self)
        (name, settled), values = self._name(), asdict(self)
        changed = ",".join(
            f"{each.name}={str(values[each.name]).lower().removesuffix('.0')}"
            for each in fields(self)
            if each.name != settled and values[each.name] != each.default
        )
        return f"{name}:{changed}" if changed else name


def declared(model: Weighting) -> BuiltIn | None:
    """The model, if its shapes are its formulas. A user's subclass may have changed those."""
    return model if isinstance(model, BuiltIn) and BuiltIn in type(model).__bases__ else None
