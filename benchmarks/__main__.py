"""Run benchmark suites, or render their results with `report`."""

import argparse
import sys
import tempfile
import traceback
from importlib import import_module
from pathlib import Path
from time import perf_counter

from benchmarks import report, results, suites
from benchmarks.context import Context
from benchmarks.engines import PEERS

HERE = Path(__file__).parent


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("suites", nargs="+", choices=[*suites.names(), "report"])
    add("--corpus", type=Path, help='JSON Lines (.jsonl) with a "text" field, or one text a line')
    add("--size", type=int, help="documents to use (default: as many as the corpus has)")
    add("--queries", type=Path, nargs="+", default=[], help="files with one query a line")
    add("--out", type=Path, default=HERE / "results", help="the folder of results, as JSON")
    add("--work", type=Path, help="a folder that keeps the peers' indexes for later runs")
    add("--engines", nargs="*", choices=PEERS, default=PEERS, help="the peers (default: all)")
    add("--quick", action="store_true", help="small samples, to see that a suite runs")
    add("--only", nargs="+", default=[], metavar="TEXT", help="just the rows that hold a TEXT")
    add("--page", type=Path, default=HERE.parent / "docs/benchmarks.md", help="for `report`")
    arguments = parser.parse_args()
    if arguments.suites != ["report"] and not arguments.corpus:
        parser.error("a suite needs --corpus")
    if arguments.size is not None and arguments.size < 10:
        parser.error("--size must be at least 10")
    for path in filter(None, [arguments.corpus, *arguments.queries]):
        if not path.is_file():
            parser.error(f"no such file: {path}")
    return arguments


def run_suite(name: str, context: Context, out: Path) -> None:
    """Print each row as it comes, but write results only for a suite that ends well and whole."""
    start, rows = perf_counter(), []
    for row in import_module(f"benchmarks.suites.{name}").run(context):
        if not context.wants(row.job, row.input):
            continue
        rows.append(row)
        figures = {**row.our_figures, **row.peers}
        shown = ", ".join(f"{label} {report.figure(value)}" for label, value in figures.items())
        print(f"{perf_counter() - start:4.0f} s  {row.job}: {row.input}: {shown}", file=sys.stderr)
    run = {"corpus": context.digest, "documents": len(context.reduced), "quick": context.quick}
    if not rows:
        raise ValueError(f"{name} has no row to show")
    if not context.only:
        results.write(out / f"{name}.json", rows, run)
    print(report.tables(rows), end="\n\n", flush=True)


def run_suites(names: list[str], arguments: argparse.Namespace) -> list[str]:
    """Returns the suites that failed: one failure does not waste a long run."""
    failed = []
    with tempfile.TemporaryDirectory(prefix="termspace-benchmark-") as scratch:
        work = Path(arguments.work or scratch).resolve()
        work.mkdir(parents=True, exist_ok=True)
        context = Context(
            corpus_file=arguments.corpus.resolve(),
            query_files=arguments.queries,
            scratch=Path(scratch),
            work=work,
            size=arguments.size,
            peers=arguments.engines,
            quick=arguments.quick,
            only=arguments.only,
        )
        for name in names:
            try:
                run_suite(name, context, arguments.out)
            except Exception:
                traceback.print_exc()
                failed.append(name)
    return failed


def main() -> None:
    arguments = parse()
    names = [name for name in arguments.suites if name != "report"]
    if names and (failed := run_suites(names, arguments)):
        sys.exit(f"failed: {', '.join(failed)}")
    if "report" in arguments.suites:
        report.render(arguments.out, arguments.page)


if __name__ == "__main__":
    main()
