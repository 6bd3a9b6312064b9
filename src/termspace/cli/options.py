"""Options that commands share. Each decorator gives its command one argument.

`reading` gives `sources.ReadOptions`; `analyzer` an `Analyzer`, or None if none of its options was
given; `weighting` a `Weighting` or None; `threads` an int or None; `output_format` gives `format`;
`query_layout` gives a dict for `queries.read`.
"""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

import click

from termspace._base.checks import local_path
from termspace._base.locale import recovered
from termspace.analysis import Analyzer
from termspace.cli import output
from termspace.cli.sources import ReadOptions
from termspace.weighting import resolve

Command: TypeAlias = Callable[..., Any]
Decorator: TypeAlias = Callable[[Command], Command]


class Parsed(click.ParamType):  # type: ignore[type-arg]
    """An argument read by a function that raises ValueError. A path must stay as it came."""

    def __init__(self, name: str, parse: Callable[[str], Any]) -> None:
        self.name, self.parse = name, parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self.parse(recovered(value)) if isinstance(value, str) else value
        except (TypeError, ValueError) as error:
            self.fail(str(error), param, ctx)


def _sizes(text: str) -> int | tuple[int, int]:
    low, _, high = text.replace(",", "-").partition("-")
    if not (low + high).isdecimal():
        raise ValueError(f"{text!r} is neither a number nor a range such as 2-3")
    return (int(low), int(high)) if high else int(low)


def pair(text: str) -> tuple[str, str]:
    name, equals, value = text.rpartition("=")
    if not (name and equals):
        raise ValueError(f"{text!r} is not a name, then =, then a value")
    return name, value


TEXT = Parsed("text", str)  # for queries and ids
WEIGHTING = Parsed("weighting", resolve)
PAIR = Parsed("pair", pair)
_SIZES = Parsed("n[-m]", _sizes)


def _gathered(name: str, make: Callable[..., Any], **options: tuple[str, Any]) -> Decorator:
    """Options, each a flag and its settings, that reach the command as `name=make(**given)`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def gather(*args: Any, **kwargs: Any) -> Any:
            values = {key: kwargs.pop(f"{name}_{key}") for key in options}
            # A flag that was left off is False, which equals a 0 that was given.
            given = {k: v for k, v in values.items() if v not in (None, ()) and v is not False}
            return command(*args, **kwargs, **{name: make(**given)})

        decorated: Command = gather
        for key, (flag, settings) in reversed(options.items()):
            decorated = click.option(flag, f"{name}_{key}", **settings)(decorated)
        return decorated

    return decorate


def _flag(flag: str, help: str, metavar: str | None = None, **settings: Any) -> tuple[str, Any]:
    return flag, {"help": help, "metavar": metavar, **settings}


def _reading(
    metadata: Any = (), all_metadata: bool = False, no_quoting: bool = False, **given: Any
) -> ReadOptions:
    if given.pop("no_ignore", False):
        given["gitignore"] = False
    if all_metadata or metadata:
        given["metadata"] = all_metadata or metadata
    if no_quoting:
        if "quoting" in given:
            raise click.UsageError("Give --quoting or --no-quoting, not both.")
        given["quoting"] = False
    if "kinds" in given:
        given["kinds"] = dict(given["kinds"])
    return ReadOptions(given)


def _complete_format(_: click.Context, __: click.Parameter, start: str) -> list[str]:
    from termspace.readers.formats import FORMATS

    return [name for name in FORMATS if name.startswith(start)]


def _analyzer(**given: Any) -> Analyzer | None:
    if given.get("stopwords", "english") != "english":
        from termspace.readers.source import open_text

        with open_text(given["stopwords"], "utf-8") as file:
            given["stopwords"] = file.read().split()
    return Analyzer(**given) if given else None


reading = _gathered(
    "reading",
    _reading,
    format=_flag(
        "--input-format",
        "jsonl, csv, lines, ...; by default, by suffix.",
        "FORMAT",
        shell_complete=_complete_format,
    ),
    id=_flag("--id", "The column of ids.", "COLUMN", type=TEXT),
    text=_flag("--text", "A column of text. Repeatable.", "COLUMN", type=TEXT, multiple=True),
    metadata=_flag(
        "--metadata", "A column to filter by. Repeatable.", "COLUMN", type=TEXT, multiple=True
    ),
    all_metadata=_flag("--all-metadata", "Keep all other columns as metadata.", is_flag=True),
    kinds=_flag(
        "--kind", "number, boolean, date, list or string.", "COLUMN=KIND", type=PAIR, multiple=True
    ),
    decimal=_flag("--decimal", "The decimal mark of numbers.", type=click.Choice([".", ","])),
    date_format=_flag("--date-format", "How dates are written, such as %d/%m/%Y.", "FORMAT"),
    encoding=_flag("--encoding", "Of the files, if not UTF-8.", "NAME"),
    sheet=_flag("--sheet", "The sheet of a workbook.", "NAME", type=TEXT),
    no_quoting=_flag("--no-quoting", "Quotes in CSV and TSV are plain text.", is_flag=True),
    quoting=_flag("--quoting", "A quoted TSV cell may hold tabs and line feeds.", is_flag=True),
    include=_flag(
        "--include",
        "Read only these files of a folder. Repeatable.",
        "GLOB",
        type=TEXT,
        multiple=True,
    ),
    exclude=_flag(
        "--exclude-files", "Leave these out. Repeatable.", "GLOB", type=TEXT, multiple=True
    ),
    no_ignore=_flag("--no-ignore", "Read what .gitignore names, too.", is_flag=True),
    list_skipped=_flag("--list-skipped", "Name each file that is skipped.", is_flag=True),
)

query_layout = _gathered(
    "query_layout",
    dict,
    format=_flag("--queries-format", "If not told by its suffix or first line.", "FORMAT"),
    id=_flag("--query-id", "The column of queries' ids.", "COLUMN", type=TEXT),
    text=_flag(
        "--query-text", "And of their text, or a topic's desc.", "COLUMN", type=TEXT, multiple=True
    ),
)

analyzer = _gathered(
    "analyzer",
    _analyzer,
    stemmer=_flag("--stemmer", "A Snowball stemmer, such as english.", "LANGUAGE"),
    stopwords=_flag("--stopwords", "Words to drop.", "english|FILE"),
    ngrams=_flag("--ngrams", "Runs of up to N words as terms.", type=_SIZES),
    char_ngrams=_flag("--char-ngrams", "Pieces of N characters as terms.", type=_SIZES),
    fold_accents=_flag("--fold-accents", "Take the accents off letters.", is_flag=True),
    tokenizer=_flag(
        "--tokenizer", "Give identifiers whole and in their parts.", type=click.Choice(["code"])
    ),
)

weighting: Decorator = click.option(
    "-w", "--weighting", type=WEIGHTING, help="Such as tfidf, lnc.ltc or bm25:k1=0.9,b=0.4."
)


def local(_: click.Context, __: click.Parameter, path: str | None) -> str | None:
    """The callback of an option that names a place to write, so that a URL is refused at once."""
    if path is not None:
        try:
            local_path(path)
        except ValueError as error:
            raise click.BadParameter(str(error)) from error
    return path


def new_index(command: Command) -> Command:
    """Gives `path` and `overwrite`."""
    folder = click.option(
        "-o",
        "--output",
        "path",
        required=True,
        metavar="INDEX",
        callback=local,
        help="The folder to write.",
    )
    overwrite = click.option(
        "--overwrite", is_flag=True, help="Replace an index that is there, once the new is whole."
    )
    return folder(overwrite(command))


positions: Decorator = click.option(
    "--positions/--no-positions", default=True, help="Keep positions, for phrases. On by default."
)
memory: Decorator = click.option(
    "--memory", type=click.IntRange(128), metavar="MB", help="For the build to use: 1000."
)
threads: Decorator = click.option(
    "--threads", type=click.IntRange(1), metavar="N", help="By default, one for each CPU."
)


def formats(*extra: str) -> Decorator:
    choice = click.Choice([*output.FORMATS, *extra], case_sensitive=False)
    return click.option("-f", "--format", type=choice, default="table", help="Of the output.")


output_format = formats()
