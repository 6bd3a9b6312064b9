"""Several weightings on one index, in one table."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from termspace._base.arrays import Floats
from termspace._base.lazy import lazy
from termspace._base.table import Tabular, TextTable
from termspace.evaluation.experiment import (
    DEPTH,
    Experiment,
    Judgments,
    Topics,
    Weightings,
    as_models,
)
from termspace.evaluation.measures import Measurer, aggregate, is_total
from termspace.evaluation.significance import TESTS, adjusted_p_values, check_test, format_p
from termspace.index import Index
from termspace.search.searcher import Searcher
from termspace.weighting import Weighting

MEASURES = ("AP", "nDCG@10", "P@10", "R@100")


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Tabular):
    """Lists are in the order of `weightings`, whose first is the baseline."""

    weightings: list[Weighting]
    query_ids: list[str]
    per_query: dict[str, list[Floats]]  # by measure, then weighting
    test: str
    own_documents: int = 0  # queries that are documents too, and were no hit for themselves

    @lazy
    def means(self) -> dict[str, list[float]]:
        """Over the queries. Counts, such as NumRel, are totals."""
        by_measure = self.per_query.items()
        return {name: [aggregate(name, row) for row in rows] for name, rows in by_measure}

    @lazy
    def p_values(self) -> dict[str, list[float | None]]:
        """Against the baseline, which has None; adjusted for the number of weightings."""
        by_measure = self.per_query.items()
        return {name: [None, *adjusted_p_values(rows, self.test)] for name, rows in by_measure}

    def _table(self) -> TextTable:
        header, columns = ["weighting"], [list(map(str, self.weightings))]
        several, totals = len(self.weightings) > 1, list(filter(is_total, self.means))
        notes = [f"Totals, not means: {', '.join(totals)}"] if totals else []
        for name, means in self.means.items():
            header.append(name)
            columns.append([format(mean, ",.0f" if name in totals else ".4f") for mean in means])
            if several:
                header.append("p")
                columns.append(["" if p is None else format_p(p) for p in self.p_values[name]])
        if several:
            adjusted = ", adjusted by Benjamini-Hochberg" if len(self.weightings) > 2 else ""
            notes.append(f"p: {TESTS[self.test]} against the first row{adjusted}")
        if self.own_documents:
            notes.append(f"Queries whose own document is left out: {self.own_documents:,}")
        count = len(self.query_ids)
        title = f"Means over {count:,} judged {'query' if count == 1 else 'queries'}"
        return TextTable(title, header, list(zip(*columns, strict=True)), notes)


def evaluate(
    index: Index | Searcher,
    queries: Topics,
    judgments: Judgments,
    weightings: Weightings | None = None,
    *,
    measures: str | Iterable[Any] = MEASURES,
    k: int = DEPTH,
    test: str = "t",
) -> Comparison:
    """Measure weightings on the judged queries, and test each against the first.

    Args:
        queries: Query id to query.
        judgments: Query id to document id to grade. A grade above 0 means relevant.
        weightings: By default, the index's own.
        measures: Names from ir_measures.
        k: The hits to retrieve for each query.
        test: "t", "wilcoxon" or "permutation".
    """
    check_test(test)
    models, experiment = as_models(index, weightings), Experiment(index, queries, judgments)
    measure = Measurer(experiment, [measures] if isinstance(measures, str) else measures, k)
    results = [measure(model) for model in models]
    per_query = {name: [result[name] for result in results] for name in results[0]}
    own_documents = len(experiment.own_documents)
    return Comparison(models, list(experiment.grades), per_query, test, own_documents)
