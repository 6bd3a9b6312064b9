"""Finding a command, running it, and ending well whatever happens."""

import atexit
import gc
import io
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

import click

from termspace import __version__
from termspace.cli import commands
from termspace.cli.output import ReaderLeftError, say, silence
from termspace.errors import TermspaceError

_ALLOCATIONS_PER_COLLECTION = 50_000
_INTERRUPTED = 128 + signal.SIGINT
_COMPLETE = "_TERMSPACE_COMPLETE"
_PATHS = ("INDEX", "SOURCE", "INDEX_OR_SOURCE", "LEFT", "RIGHT", "FILE", "FOLDER", "english|FILE")
_MISTAKES = (TermspaceError, ValueError, TypeError, OverflowError)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (file[:-3] for file in os.listdir(commands.__path__[0]) if file.endswith(".py"))
        return sorted(name.replace("_", "-") for name in names if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        names = self.list_commands(ctx)
        if cmd_name not in names:
            if ctx.resilient_parsing:  # half typed, for completion
                return None
            ctx.fail(f"No command {cmd_name!r}; there are {', '.join(names)}.")
        module = import_module(f"{commands.__name__}.{cmd_name.replace('-', '_')}")
        command: click.Command = module.command
        for parameter in command.params:
            if parameter.type is click.STRING and (parameter.metavar or "").rstrip(".") in _PATHS:
                parameter.type = click.Path(readable=False)  # so that shells complete it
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

    \b
    Completion, in ~/.bashrc (or with zsh_source in ~/.zshrc):
      eval "$(_TERMSPACE_COMPLETE=bash_source termspace)"
    """


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    gc.freeze()  # what imports made lives to the end, so no collection need walk over it
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    gc.enable()
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # closed, as by `2>&-`
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
    statuses: list[int] = []
    # Other commands may run a user's code, whose open files are flushed only by the teardown.
    # And a program that gives its own arguments may go on afterwards.
    if arguments is None and sys.argv[1:2] == ["search"]:
        atexit.register(_skip_teardown, statuses)  # first, so libraries' handlers run before it
    status = run(sys.argv[1:] if arguments is None else arguments)
    if status == _INTERRUPTED and os.name == "posix":
        # A shell stops its loop or script only if the command died of the signal.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.raise_signal(signal.SIGINT)
    statuses.append(status)
    sys.exit(status)


def _skip_teardown(statuses: list[int]) -> None:
    """Taking every module apart would last longer than most searches."""
    with suppress(OSError):  # which Python's own exit will report
        sys.stdout.flush()
        sys.stderr.flush()
        for status in statuses:  # there is none after a traceback
            os._exit(status)


def run(arguments: Sequence[str]) -> int:
    """The exit status: 0, 1 for a failure, 2 for wrong usage, or 128 plus a signal's number."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
            if instruction := os.environ.get(_COMPLETE):
                return _complete(instruction)
            _invoke(arguments or ["--help"])
    except click.exceptions.Exit as ending:
        return ending.exit_code
    except (KeyboardInterrupt, click.Abort):
        return _INTERRUPTED
    except ReaderLeftError:
        return 0
    except Exception as error:
        if os.environ.get("TERMSPACE_TRACEBACK"):
            raise
        say(f"error: {_cause(error)}")
        return error.exit_code if isinstance(error, click.ClickException) else 1
    return 0


def _complete(instruction: str) -> int:
    from click.shell_completion import shell_complete

    return shell_complete(termspace, {}, "termspace", _COMPLETE, instruction)


def _invoke(arguments: Sequence[str]) -> None:
    """Not click's own `main`, which prints several lines and expands `*` on Windows."""
    try:
        with termspace.make_context("termspace", list(arguments)) as context:
            termspace.invoke(context)
    except BrokenPipeError:
        # click prints help by itself. Any other broken pipe, such as a run's, is a failure.
        if {"-h", "--help", "--version"}.isdisjoint(arguments):
            raise
        silence(sys.stdout)


def _cause(error: Exception) -> str:
    if isinstance(error, click.ClickException):
        return error.format_message().replace("\n\t", " ")
    if isinstance(error, OSError) and error.strerror:
        cause = error.strerror.replace("overwrite=True", "--overwrite")
        return f"{error.filename}: {cause}" if error.filename else cause
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, (*_MISTAKES, OSError)):
        return str(error)
    return f"unexpected {error!r}; set TERMSPACE_TRACEBACK=1 to see where"
