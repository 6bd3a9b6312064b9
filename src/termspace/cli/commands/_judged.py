"""What the commands that choose a weighting share."""

import functools
import os
import re
import sys
from collections.abc import Iterable
from importlib.util import module_from_spec, spec_from_file_location
from itertools import chain
from typing import Any

import click

from termspace._base.table import Tabular
from termspace.analysis import Analyzer
from termspace.cli import options, output, sources
from termspace.cli import queries as query_files
from termspace.evaluation import Dataset, grid
from termspace.evaluation.datasets import CORPUS_FILES
from termspace.evaluation.grids import parse_axes
from termspace.readers import read_judgments
from termspace.readers.source import find_member
from termspace.weighting import Weighting

_OWN_MODEL = re.compile(r"(.+\.py):(\w+)(?::(.*))?")


def _own_model(path: str, name: str) -> Weighting:
    spec = spec_from_file_location("termspace_own_model", path)
    if spec is None or spec.loader is None or not os.path.isfile(path):
        raise ValueError(f"{path}: No such file")
    module = sys.modules[spec.name] = module_from_spec(spec)  # dataclasses look it up there
    try:
        spec.loader.exec_module(module)
    except Exception as error:  # the fault is in the user's file, whatever its type
        raise ValueError(f"{path} cannot be run: {type(error).__name__}: {error}") from error
    model = getattr(module, name, None)
    if not (isinstance(model, type) and issubclass(model, Weighting)):
        raise ValueError(f"{path} has no subclass of Weighting named {name}")
    return model()


def _models(text: str) -> list[Weighting]:
    if own := _OWN_MODEL.fullmatch(text):
        return grid(_own_model(own[1], own[2]), **(parse_axes(own[3]) if own[3] else {}))
    return grid(text)


def _joined(_: Any, __: Any, grids: Iterable[list[Weighting]]) -> list[Weighting] | None:
    return list(chain.from_iterable(grids)) or None


weightings: options.Decorator = click.option(
    "-w",
    "--weighting",
    "weightings",
    type=options.Parsed("weighting", _models),
    multiple=True,
    callback=_joined,
    help="A name, a grid such as bm25:k1=0.9/1.2,b=0:1:0.25, or your FILE.py:CLASS. Repeatable.",
)

depth: options.Decorator = click.option(
    "-k", type=click.IntRange(1), default=1000, metavar="N", help="Hits for each query: 1000."
)


def _open(
    path: str,
    queries: str | None,
    qrels: str | None,
    split: str,
    query_layout: dict[str, Any],
    reading: sources.ReadOptions,
    analyzer: Analyzer | None,
    threads: int | None,
    *,
    needs_judgments: bool,
    stand_in: Weighting | None,
) -> Dataset:
    corpus = find_member(path, *CORPUS_FILES)
    if corpus:
        queries, qrels = queries or path, qrels or path
    elif queries and os.path.isdir(queries):
        qrels = qrels or queries
    texts, judgments = {}, {}
    if queries and qrels:  # read first, so that a wrong file is reported before any indexing
        texts = dict(query_files.read(queries, reading, **query_layout))
        encoding = reading.given.get("encoding", "utf-8")
        judgments = read_judgments(qrels, split=split, encoding=encoding)
    elif needs_judgments or queries or qrels:
        raise click.UsageError("Give --queries and --qrels, or a BEIR folder.")
    used = query_files.SHARED_OPTIONS if queries else ()
    index = sources.open_index(
        corpus or path, reading, analyzer, threads, used=used, stand_in=stand_in, positions=True
    )
    return Dataset(index, texts, judgments)


def dataset(*, needs_judgments: bool = True) -> options.Decorator:
    """The argument and options that reach a command as `path` and `dataset`."""
    names = ("queries", "qrels", "split", "query_layout", "reading", "analyzer", "threads")
    decorators = [
        click.argument("path", metavar="INDEX_OR_SOURCE"),
        click.option("--queries", metavar="FILE", help="Queries or TREC topics; or a BEIR folder."),
        click.option("--qrels", metavar="FILE", help="Judgments, in TREC's or BEIR's layout."),
        click.option("--split", default="test", help="Of a BEIR folder's judgments: test."),
        options.query_layout,
        options.analyzer,
        options.reading,
        options.threads,
    ]

    def decorate(command: options.Command) -> options.Command:
        @functools.wraps(command)
        def opened(path: str, **given: Any) -> Any:
            ours = {name: given.pop(name) for name in names}
            stand_in = next(iter(given["weightings"] or ()), None)
            found = _open(path, **ours, needs_judgments=needs_judgments, stand_in=stand_in)
            return command(path=path, dataset=found, **given)

        decorated: options.Command = opened
        for decorator in reversed(decorators):
            decorated = decorator(decorated)
        return decorated

    return decorate


def write(result: Tabular, columns: output.Table, format: str) -> None:
    """People get the result's own table; programs get its figures unrounded."""
    if format == "table":
        output.write_text(str(result))
    else:
        output.write_table(columns, format)
