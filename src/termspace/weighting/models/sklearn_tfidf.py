"""The TF-IDF of scikit-learn's TfidfVectorizer."""

import numpy as np

from termspace.weighting.shapes import BuiltIn, Idf, Shape, TfIdf
from termspace.weighting.terms import Statistics

_ORDERS = {"l1": 1, "l2": 2, None: None}


class SklearnTfidf(BuiltIn):
    """`tf * (ln((1 + N) / (1 + df)) + 1)`, normalised; queries and documents alike."""

    sublinear_tf: bool = False
    smooth_idf: bool = True
    use_idf: bool = True
    binary: bool = False
    norm: str | None = "l2"

    def __post_init__(self) -> None:
        for name in ("sublinear_tf", "smooth_idf", "use_idf", "binary"):
            if not isinstance(getattr(self, name), bool | np.bool_):
                raise TypeError(f"{name} must be True or False, not {getattr(self, name)!r}")
            vars(self)[name] = bool(getattr(self, name))
        if self.norm not in _ORDERS:
            raise ValueError(f"norm must be 'l1', 'l2' or None, not {self.norm!r}")

    def query_shape(self, collection: Statistics) -> Shape:
        letter = "b" if self.binary else "l" if self.sublinear_tf else "n"
        idf = Idf(self.smooth_idf, self.smooth_idf, plus=1.0) if self.use_idf else None
        return Shape(TfIdf(letter, idf), _ORDERS[self.norm])

    document_shape = query_shape

    def _name(self) -> tuple[str, str]:
        return "sklearn", ""
