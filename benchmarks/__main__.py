"""Run benchmark suites, and show, compare or publish their results."""

import gc
import sys
import tempfile
import traceback
from importlib import import_module
from pathlib import Path
from time import perf_counter
from typing import Any

import click

import termspace
from benchmarks import report, results, suites
from benchmarks.compare import compare
from benchmarks.context import Context
from benchmarks.corpus import Corpus
from benchmarks.engines import PEERS
from benchmarks.tables import cells, tables

CHECKOUT = Path(__file__).parents[1]
FILE = click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)
FOLDER = click.Path(file_okay=False, resolve_path=True, path_type=Path)
EXISTING = click.Path(exists=True, path_type=Path)
ENGINES = click.Choice(["termspace", *PEERS])

main = click.Group(help=__doc__, context_settings={"show_default": True})


def run_suite(name: str, corpus: Corpus) -> results.Result:
    context, start, rows = corpus.context, perf_counter(), []
    for row in import_module(f"benchmarks.suites.{name}").run(context, corpus):
        if context.wants(row.job, row.input):
            rows.append(row)
            shown = " | ".join(cells(row).values())
            click.echo(f"{perf_counter() - start:4.0f} s  {row.job}: {shown}", err=True)
    is_whole = not context.only and not corpus.size
    run = {
        "documents": len(corpus.whole.texts),
        "inputs": [corpus.whole.key, *(path.name for path in corpus.query_files)],
        "complete": is_whole and context.runs >= 3 and set(context.peers) == set(PEERS),
        "seconds": round(perf_counter() - start),
    }
    return results.Result(name, corpus.file.stem, run, results.environment(), rows)


@main.command()
@click.argument("names", nargs=-1, type=click.Choice(suites.names()))
@click.option(
    "-c",
    "--corpus",
    "corpora",
    type=FILE,
    multiple=True,
    required=True,
    help='JSON Lines (.jsonl) with "text", or one text a line. Repeatable.',
)
@click.option(
    "-q",
    "--queries",
    type=FILE,
    multiple=True,
    required=True,
    help="A log, with one query a line. Repeatable.",
)
@click.option(
    "--work",
    type=FOLDER,
    required=True,
    help="Keeps reduced corpora, and the peers' indexes and best settings, for later runs.",
)
@click.option("--out", type=FOLDER, required=True, help="The folder of results.")
@click.option("--retune", is_flag=True, help="Choose the peers' best settings again.")
@click.option(
    "-e",
    "--engine",
    "engines",
    type=ENGINES,
    multiple=True,
    default=PEERS,
    help="A peer, or termspace for no peer. Repeatable.",
)
@click.option("--only", default="", metavar="REGEX", help='Just the rows whose "table: row" match.')
@click.option("--runs", type=click.IntRange(1), default=3, help="Runs of each figure.")
@click.option("--size", type=click.IntRange(100), help="Use this many evenly spaced texts.")
@click.option("--judged", type=EXISTING, help="A BEIR folder, for the sweep in `models`.")
@click.option("--typed", type=FILE, help="search-benchmark-game's queries, for `queries`.")
@click.option("--scale", type=click.IntRange(10), default=10, help="Times the corpus, in `scale`.")
def run(
    names: tuple[str, ...],
    corpora: tuple[Path, ...],
    queries: tuple[Path, ...],
    work: Path,
    out: Path,
    engines: tuple[str, ...],
    size: int | None,
    **options: Any,
) -> None:
    """Run these suites, or all but `scale`.

    `search` and `cold` run on every corpus, `queries` on the second, and the others on the first.
    """
    if len({file.stem for file in corpora}) < len(corpora):
        raise click.UsageError("results are named after their corpus, so those names must differ")
    names = names or tuple(suites.usual())
    peers, failed, rows = [name for name in PEERS if name in engines], [], 0
    click.echo(f"Timing the termspace in {termspace.__path__[0]}", err=True)
    work.mkdir(parents=True, exist_ok=True)
    for file in corpora:
        with tempfile.TemporaryDirectory(prefix="scratch-", dir=work) as scratch:
            corpus = Corpus(Context(work, Path(scratch), peers, **options), file, queries, size)
            for name in names:
                home = corpora[:2][-1] if name in suites.ON_THE_SECOND_CORPUS else corpora[0]
                if file != home and name not in suites.ON_EVERY_CORPUS:
                    continue
                gc.unfreeze()  # so that what the last suite left can be collected
                try:
                    result = run_suite(name, corpus)
                except Exception:  # one failure should not waste a long run
                    traceback.print_exc()
                    failed.append(f"{name} on {file.stem}")
                    continue
                rows += len(result.rows)
                if result.rows:
                    result.write(out)
                    click.echo(tables(result) + "\n")
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")
    if not rows:
        sys.exit("no row was run: see whether --only matches any")


@main.command()
@click.argument("path", type=EXISTING)
def show(path: Path) -> None:
    """Print every row of a results file or folder."""
    click.echo("\n\n".join(map(tables, results.read(path))))


@main.command("compare")
@click.argument("before", type=EXISTING)
@click.argument("after", type=EXISTING)
def compare_results(before: Path, after: Path) -> None:
    """Compare two results files or folders. The status is 1 if any figure got worse."""
    text, worse = compare(results.read(before), results.read(after))
    click.echo(text)
    sys.exit(bool(worse))


@main.command("report")
@click.argument("folder", type=EXISTING)
@click.option("--checkout", type=EXISTING, default=CHECKOUT, show_default=False)
def publish(folder: Path, checkout: Path) -> None:
    """Replace the figures of docs/benchmarks.md, its chart and benchmarks/results."""
    report.publish(results.read(folder), checkout)


if __name__ == "__main__":
    try:
        main(prog_name="python -m benchmarks")
    except (ValueError, FileNotFoundError) as error:
        sys.exit(f"error: {error}")
