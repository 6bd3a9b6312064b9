"""Length bias, as Singhal, Buckley and Mitra (1996) drew it."""

import os
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from termspace._base.arrays import Array, Floats, Numbers
from termspace._base.checks import check_integer
from termspace._base.extras import needs_extra
from termspace._base.plain_text import for_terminal
from termspace._base.table import Tabular, TextTable
from termspace.evaluation.experiment import Experiment, Judgments, Topics, Weightings, as_models
from termspace.evaluation.outputs import replacing
from termspace.index import Index
from termspace.search.searcher import Searcher
from termspace.weighting import Weighting

if TYPE_CHECKING:
    from matplotlib.figure import Figure

BEFORE_AND_AFTER = ("lnc.ltc", "tfidf")  # the cosine, plain and pivoted
_COLOURS = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")


@dataclass(frozen=True, repr=False, eq=False)
class LengthBias(Tabular):
    """For each bucket of documents, from short to long, its share of the relevant and retrieved."""

    lengths: Floats  # each bucket's median, in terms
    documents: Array
    relevant: Floats
    retrieved: dict[Weighting, Floats]

    @property
    def gaps(self) -> dict[Weighting, float]:
        """The share of hits that would have to change bucket for retrieval to match relevance."""
        return {
            model: float(np.abs(shares - self.relevant).sum() / 2)
            for model, shares in self.retrieved.items()
        }

    def _table(self) -> TextTable:
        header = ["median length", "documents", "relevant", *map(str, self.retrieved)]
        shares = np.column_stack([self.relevant, *self.retrieved.values()])
        rows = [
            [f"{length:.10g}", f"{count:,}", *(f"{share:.3f}" for share in row)]
            for length, count, row in zip(self.lengths, self.documents, shares, strict=True)
        ]
        rows.append(["gap", "", "", *(f"{gap:.3f}" for gap in self.gaps.values())])
        title = "Shares of the relevant and of the retrieved documents, by length"
        return TextTable(title, header, rows, labels=0)

    def plot(self, path: str | os.PathLike[str] | None = None) -> "Figure":
        """Draw the shares against length, and save the picture if given a path."""
        with needs_extra("plot"):
            from matplotlib.figure import Figure

        figure = Figure(figsize=(7, 4.2), layout="constrained")
        axes = figure.subplots()
        axes.plot(self.lengths, self.relevant, "o-", color="black", linewidth=2.2, label="relevant")
        for (model, gap), colour, mark in zip(self.gaps.items(), cycle(_COLOURS), cycle("s^Dv")):
            label = f"retrieved by {for_terminal(str(model))} (gap {gap:.3f})"
            axes.plot(self.lengths, self.retrieved[model], f"{mark}--", color=colour, label=label)
        if self.lengths[-1] > 20 * self.lengths[0]:
            axes.set_xscale("symlog", linthresh=1)
        axes.set_xlabel("median length of the bucket, in terms")
        axes.set_ylabel("probability of falling in the bucket")
        axes.set_ylim(bottom=0)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", alpha=0.25)
        for text in axes.legend(frameon=False).get_texts():
            text.set_parse_math(False)
        if path is not None:
            with replacing(path) as file:
                figure.savefig(file, format=Path(path).suffix[1:] or "png", dpi=130)
        return figure


def length_bias(
    index: Index | Searcher,
    queries: Topics,
    judgments: Judgments,
    weightings: Weightings = BEFORE_AND_AFTER,
    *,
    buckets: int = 10,
    k: int | None = None,
) -> LengthBias:
    """Compare the lengths of the documents retrieved with those of the relevant ones.

    Buckets hold about as many documents each; documents of one length stay together.
    Each query retrieves `k` documents: by default, as many as are relevant to it.
    """
    models, experiment = as_models(index, weightings), Experiment(index, queries, judgments)
    numbering = experiment.searcher.numbering
    length_of = partial(numbering.statistic, "length")
    ordered = np.sort(length_of(numbering.live))
    buckets = min(check_integer("buckets", buckets, 1), len(ordered))
    lowest = np.unique(ordered[np.arange(buckets) * len(ordered) // buckets])
    members = np.split(ordered, ordered.searchsorted(lowest[1:]))

    def shares(numbers: Numbers) -> Floats:
        counts = np.bincount(
            lowest.searchsorted(length_of(numbers), "right") - 1, None, len(lowest)
        )
        return counts / max(len(numbers), 1)

    depths = [len(each) if k is None else check_integer("k", k, 1) for each in experiment.relevant]
    return LengthBias(
        np.array([np.median(each) for each in members]),
        np.array([len(each) for each in members]),
        shares(np.concatenate(experiment.relevant).astype(np.uint32)),
        {model: shares(_retrieved(experiment, model, depths)) for model in models},
    )


def _retrieved(experiment: Experiment, model: Weighting, depths: list[int]) -> Numbers:
    found = experiment.search(model, max(depths), np.flatnonzero(depths).tolist())
    return np.concatenate([documents[: depths[query]] for query, documents, _ in found])
