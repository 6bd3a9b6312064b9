"""Measure ranking quality on judged sets, and write the tables and picture of docs/evaluation.md.

DATA holds a BEIR folder for each set. Nothing here is timed, so any machine gives these figures.
"""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean

import termspace as ts
from benchmarks.report import fill
from termspace.evaluation import Dataset, evaluate, grid, length_bias, read_dataset, tune
from termspace.evaluation.significance import format_p

SETS = {
    "Cranfield": "cranfield", "CISI": "cisi", "MED": "med", "Vaswani": "vaswani",
    "SciFact": "scifact",
}  # fmt: skip
LANGUAGES = {"English": "en", "German": "de", "Hindi": "hi", "Thai": "th", "Chinese": "zh"}
MODELS = (
    "nnn.nnn", "ntn.ntn", "nnc.nnc", "ntc.ntc", "sklearn", "sklearn:sublinear_tf=true",
    "lnc.ltc:log_base=10", "lnc.ltc", "lnc.ltc:slope=0.75", "Lnu.ltu", "pivoted", "bm25",
    "bm25-robertson", "bm25-atire", "bm25l", "bm25+", "dirichlet",
)  # fmt: skip
CHANGES = {
    "idf, on raw counts": ("nnn.nnn", "ntn.ntn"),
    "idf, on cosines": ("nnc.nnc", "ntc.ntc"),
    "Pivoted cosine": ("lnc.ltc", "lnc.ltc:slope=0.75"),
    "Pivoted distinct terms": ("lnc.ltc", "Lnu.ltu"),
}
SLOPES = "lnc.ltc:slope=0.3:1:0.05"
PICTURED = "Vaswani"

Datasets = dict[str, Dataset]


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    rule = ["---", *["---:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def figures(values: Iterable[float]) -> list[str]:
    return [f"{value:.4f}" for value in values]


def models_table(datasets: Datasets) -> str:
    means = [
        evaluate(*each, MODELS, measures=["AP", "nDCG@10"]).means for each in datasets.values()
    ]
    rows = []
    for at, model in enumerate(MODELS):
        maps, gains = ([each[name][at] for each in means] for name in ("AP", "nDCG@10"))
        rows.append([f"`{model}`", *figures([*maps, fmean(maps), fmean(gains)])])
    return markdown(["Weighting", *datasets, "Mean MAP", "Mean nDCG@10"], rows)


def changes_table(datasets: Datasets) -> str:
    rows = []
    for change, pair in CHANGES.items():
        results = [evaluate(*each, pair, measures="AP") for each in datasets.values()]
        gains = [after / before - 1 for before, after in (each.means["AP"] for each in results)]
        marks = [r"\*" * (each.p_values["AP"][1] < 0.05) for each in results]
        cells = [f"{gain:+.1%}{mark}" for gain, mark in zip(gains, marks, strict=True)]
        rows.append([f"{change}: `{pair[0]}` to `{pair[1]}`", *cells, f"{fmean(gains):+.1%}"])
    return markdown(["Change in MAP", *datasets, "Mean"], rows)


def slopes_table(datasets: Datasets) -> str:
    tunings = {name: tune(*each, grid(SLOPES)) for name, each in datasets.items()}
    rows = []
    for source, tuning in tunings.items():
        cells = [
            f"*{other.cross_validated:.4f}*"
            if other is tuning
            else f"{other.means[tuning.best]:.4f}"
            for other in tunings.values()
        ]
        rows.append([source, f"{tuning.best.slope:g}", *cells])
    return markdown(["Tuned on", "Slope", *datasets], rows)


def tuning_table(datasets: Datasets) -> str:
    rows = []
    for name, dataset in datasets.items():
        tuning = tune(*dataset)
        gains = (
            value / tuning.untuned - 1
            for value in (tuning.means[tuning.best], tuning.cross_validated)
        )
        cells = [f"{gain:+.1%}" for gain in gains]
        rows.append([name, f"`{tuning.best}`", *cells, format_p(tuning.p_value)])
    return markdown(["Set", "Winner", "On its training queries", "Cross-validated", "p"], rows)


def published_table(data: Path) -> str:
    analyzer = ts.Analyzer(stemmer="english", stopwords="english")
    dataset = read_dataset(data / "scifact", analyzer=analyzer)
    published = {"bm25": "0.680 (bm25s)", "bm25:k1=0.9,b=0.4": "0.679 (Anserini)"}
    ours = figures(evaluate(*dataset, list(published), measures="nDCG@10").means["nDCG@10"])
    rows = zip((f"`{name}`" for name in published), ours, published.values(), strict=True)
    return markdown(["SciFact, nDCG@10", "termspace", "Published"], rows)


def languages_table(data: Path) -> str:
    datasets = (read_dataset(data / f"xquad-{code}") for code in LANGUAGES.values())
    gains = [evaluate(*each, measures="nDCG@10").means["nDCG@10"][0] for each in datasets]
    return markdown(["XQuAD", *LANGUAGES], [["nDCG@10", *figures(gains)]])


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.quality", description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument(
        "--page", type=Path, default=Path(__file__).parents[1] / "docs/evaluation.md"
    )
    arguments = parser.parse_args()
    text, analyzer = arguments.page.read_text(encoding="utf-8"), ts.Analyzer(stemmer="english")
    datasets = {
        name: read_dataset(arguments.data / folder, analyzer=analyzer)
        for name, folder in SETS.items()
    }
    tables = {
        "models": models_table(datasets),
        "changes": changes_table(datasets),
        "slopes": slopes_table(datasets),
        "tuning": tuning_table(datasets),
        "published": published_table(arguments.data),
        "languages": languages_table(arguments.data),
    }
    for region, table in tables.items():
        print(table, end="\n\n")
        text = fill(text, region, table)
    length_bias(*datasets[PICTURED]).plot(arguments.page.with_name("length-bias.png"))
    arguments.page.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
