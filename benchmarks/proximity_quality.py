"""What `proximity=True` does to nDCG@10, and how its weight was chosen, as Markdown tables.

Each folder is a judged collection in BEIR's layout. Texts are stemmed, with no stop list, under
BM25. Another weight is tried by scaling the pairs' share of each of the top 1,000 scores. Feedback
is RM3 at its defaults; with proximity, it learns from the hits that proximity ranks. `--among` adds
other texts, without their titles, to the last collection, whose first pass is then timed too.
"""

import argparse
import json
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory

import ir_measures

import termspace as ts
from benchmarks.timing import seconds
from termspace.query._words import PAIR_WEIGHT
from termspace.readers import read_documents, read_judgments, read_queries

WEIGHTS = (0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5)
DEPTH = 1000
MEASURE = ir_measures.nDCG @ 10


class Judged:
    def __init__(self, folder: Path, others: Sequence[str] = ()) -> None:
        records = list(read_documents(folder / "corpus.jsonl"))
        self.name, self.index = (
            folder.name,
            ts.Index(
                [*others, *(record.text for record in records)],
                ids=[
                    *(f"#{n}" for n in range(len(others))),
                    *(str(record.id) for record in records),
                ],
                analyzer=ts.Analyzer(stemmer="english"),
            ),
        )
        self.judgments, asked = read_judgments(folder), dict(read_queries(folder / "queries.jsonl"))
        self.texts = [asked[query] for query in self.judgments]

    def quality(self, rankings: Iterable[tuple]) -> float:
        """Of the ids and scores for each query."""
        run = {
            query: dict(zip(ids.tolist(), scores.tolist(), strict=True))
            for query, (ids, scores) in zip(self.judgments, rankings, strict=True)
        }
        return ir_measures.calc_aggregate([MEASURE], self.judgments, run)[MEASURE]

    def by_weight(self) -> list[float]:
        batch = self.index.search_batch(self.texts, DEPTH, proximity=True)
        plain = [self.index.score(q, hits.ids) for q, hits in zip(self.texts, batch, strict=True)]
        return [
            self.quality(
                (hits.ids, own + (hits.scores - own) * (weight / PAIR_WEIGHT))
                for hits, own in zip(batch, plain, strict=True)
            )
            for weight in WEIGHTS
        ]

    def with_feedback(self) -> list[float]:
        """Plain and with proximity; then both with feedback."""
        search, expand = (
            self.index.search_batch,
            partial(self.index.expand_batch, self.texts, "rm3"),
        )
        batches = [search(self.texts, proximity=each) for each in (False, True)]
        batches += [search(expand(proximity=each)) for each in (False, True)]
        return [self.quality((hits.ids, hits.scores) for hits in batch) for batch in batches]

    def cost(self) -> float:
        """Proximity's time over the plain query's, one at a time, on a newly opened index."""
        with TemporaryDirectory() as folder:
            self.index.save(folder)

            def first_pass(proximity: bool) -> float:
                search = partial(ts.Index.open(folder).search, proximity=proximity)
                return seconds(list, map(search, self.texts))

            return median(first_pass(True) / first_pass(False) for _ in range(5))


def print_table(heads: Sequence[object], rows: dict[str, list[float]]) -> None:
    rows = rows | {"Mean": [fmean(column) for column in zip(*rows.values(), strict=True)]}
    print(f"| nDCG@10 | {' | '.join(map(str, heads))} |\n| --- |{' ---: |' * len(heads)}")
    for name, figures in rows.items():
        print(f"| {name} | {' | '.join(f'{figure:.3f}' for figure in figures)} |")
    print(flush=True)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.proximity_quality", description=__doc__)
    parser.add_argument("--choose", type=Path, nargs="+", required=True, help="to try weights on")
    parser.add_argument("--report", type=Path, nargs="+", required=True, help="the others")
    parser.add_argument("--among", type=argparse.FileType("rb"), help='JSON Lines with "text"')
    arguments = parser.parse_args()
    print_table(WEIGHTS, {each.name: each.by_weight() for each in map(Judged, arguments.choose)})
    *folders, last = arguments.report
    others = [json.loads(line)["text"] for line in arguments.among or ()]
    reported = [*map(Judged, folders), Judged(last, others)]
    heads = ["Plain", "Proximity", "Feedback", "Both"]
    print_table(heads, {each.name: each.with_feedback() for each in reported})
    if others:
        print(f"On {last.name}, proximity takes {reported[-1].cost():.1f} times as long.")


if __name__ == "__main__":
    main()
