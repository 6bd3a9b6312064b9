"""The weightings under which a score is a true cosine, the same from either side."""

from termspace._base.checks import check_number
from termspace.indexing.settings import Settings
from termspace.weighting import SklearnTfidf, Smart, Weighting

TOLERANCE = 1e-6  # in floating point, a document's cosine with its own copy may miss 1


def cosine_weighting(weighting: Weighting | str | None, settings: Settings) -> Weighting:
    model = settings.cosine_model(weighting)
    if not _is_cosine(model):
        raise ValueError(
            f"{model!r} is not a cosine. Use SklearnTfidf with norm='l2', or a SMART scheme "
            "with no slope whose two sides are equal and end in c, such as 'ltc.ltc'"
        )
    return model


def _is_cosine(model: Weighting) -> bool:
    if type(model) is Smart:
        documents, queries = model.scheme.split(".")
        return documents == queries and documents[2] == "c" and model.slope in (None, 1)
    return type(model) is SklearnTfidf and model.norm == "l2"


def least_cosine(threshold: float) -> float:
    """The least computed cosine that meets the user's threshold."""
    return check_number("threshold", threshold, 0, 1, above=True) - TOLERANCE
