"""Finding a command, running it, and ending well whatever happens."""

import gc
import io
import os
import pkgutil
import signal
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

import click

from termspace import __version__
from termspace.cli import commands
from termspace.cli.output import say
from termspace.errors import TermspaceError

_ALLOCATIONS_PER_COLLECTION = 50_000
_MISTAKES = (TermspaceError, ValueError, TypeError, OverflowError)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (module.name for module in pkgutil.iter_modules(commands.__path__))
        return sorted(name.replace("_", "-") for name in names if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        names = self.list_commands(ctx)
        if cmd_name not in names:
            ctx.fail(f"No command {cmd_name!r}; there are {', '.join(names)}.")
        module = import_module(f"{commands.__name__}.{cmd_name.replace('-', '_')}")
        command: click.Command = module.command
        return command


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 99}
)
@click.version_option(__version__, prog_name="termspace")
def termspace() -> None:
    """Exact, fast search of your files by TF-IDF, BM25 and the vector space model.

    \b
    Examples:
      termspace search notes/ "photosynthesis in the leaf"
      termspace index articles.csv -o articles.idx
      termspace search articles.idx "leaf" --format json
    """


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    gc.freeze()  # what imports made lives to the end, so no collection need walk over it
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    sys.exit(run(sys.argv[1:] if arguments is None else arguments))


def run(arguments: Sequence[str]) -> int:
    """The exit status: 0, 1 for a failure, 2 for wrong usage, or 128 plus a signal's number."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
            # Not click's own `main`, which prints several lines and expands `*` on Windows.
            with termspace.make_context("termspace", list(arguments) or ["--help"]) as context:
                termspace.invoke(context)
        sys.stdout.flush()
    except click.exceptions.Exit as ending:
        return ending.exit_code
    except (KeyboardInterrupt, click.Abort):
        return 128 + signal.SIGINT
    except BrokenPipeError:
        _drop_unwritten_output()
        return 0
    except Exception as error:
        if os.environ.get("TERMSPACE_TRACEBACK"):
            raise
        say(f"error: {_cause(error)}")
        _drop_unwritten_output()
        return error.exit_code if isinstance(error, click.ClickException) else 1
    return 0


def _drop_unwritten_output() -> None:
    """Otherwise Python would try to write it at exit, and complain."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _cause(error: Exception) -> str:
    if isinstance(error, click.ClickException):
        return error.format_message().replace("\n\t", " ")
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, (*_MISTAKES, OSError)):
        return str(error)
    return f"unexpected {error!r}; set TERMSPACE_TRACEBACK=1 to see where"
