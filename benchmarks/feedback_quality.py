"""What pseudo-relevance feedback does to MAP, as a Markdown table.

Each folder is a judged collection in BEIR's layout. Texts are stemmed, with no stop list; feedback
is at its defaults; MAP is of the top 1,000, over the judged queries, by ir_measures.
"""

import argparse
from pathlib import Path
from statistics import fmean

import ir_measures

import termspace as ts
from termspace.readers import read_documents, read_judgments, read_queries

METHODS = {"rocchio": "Rocchio", "rm3": "RM3"}
DEPTH = 1000


def measure(folder: Path, weighting: str | None = None) -> list[float]:
    """MAP without feedback, then with each method."""
    records = list(read_documents(folder / "corpus.jsonl"))
    index = ts.Index(
        [record.text for record in records],
        ids=[str(record.id) for record in records],
        analyzer=ts.Analyzer(stemmer="english"),
        weighting=weighting,
    )
    judgments, asked = read_judgments(folder), dict(read_queries(folder / "queries.jsonl"))
    texts = [asked[query] for query in judgments]

    def mean_precision(queries: list) -> float:
        run = {
            query: dict(zip(hits.ids.tolist(), hits.scores.tolist(), strict=True))
            for query, hits in zip(judgments, index.search_batch(queries, DEPTH), strict=True)
        }
        return ir_measures.calc_aggregate([ir_measures.AP], judgments, run)[ir_measures.AP]

    expanded = (index.expand_batch(texts, method) for method in METHODS)
    return [mean_precision(queries) for queries in (texts, *expanded)]


def line(name: str, figures: list[float]) -> str:
    plain, *others = figures
    cells = [f"{figure:.4f} ({figure / plain - 1:+.1%})" for figure in others]
    return f"| {name} | {plain:.4f} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.feedback_quality", description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--weighting", help="in place of the default, as in bm25")
    arguments = parser.parse_args()
    print(f"| Collection | No feedback | {' | '.join(METHODS.values())} |")
    print("| --- | ---: | ---: | ---: |")
    rows = []
    for folder in arguments.folders:
        rows.append(measure(folder, arguments.weighting))
        print(line(folder.name, rows[-1]), flush=True)
    print(line("Mean", [fmean(column) for column in zip(*rows, strict=True)]))


if __name__ == "__main__":
    main()
