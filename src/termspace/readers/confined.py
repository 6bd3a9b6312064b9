"""Running a format's library in a process of its own, within limits of memory and time.

PDFium and lxml take no such limits themselves, and a crash in either must cost only one file.
A thread keeps its worker for the next file, until the thread or the program ends.
"""

import os
import signal
import struct
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import IO

from termspace.errors import TermspaceError
from termspace.readers import limits

# The path comes as arguments, since Python would run a sitecustomize.py found on PYTHONPATH.
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_READY = b"ready for a file\n"
_REQUEST = struct.Struct("<QdQQ")  # bytes and seconds allowed; the sizes of a name and a file
_ANSWER = struct.Struct("<?Q")  # whether it is a text or a fault, and its size
_thread = threading.local()


def run(read: Callable[[bytes], str], content: bytes) -> str:
    """`read(content)`, for a module's function whose faults are ValueErrors."""
    worker = getattr(_thread, "worker", None)
    _thread.worker = None  # one that fails or is interrupted is never asked again
    if worker is None or not worker.is_ready():
        worker = _Worker()
    try:
        is_text, answer = worker.ask(f"{read.__module__}:{read.__name__}", content)
    except BaseException:
        worker.stop()
        raise
    _thread.worker = worker
    if not is_text:
        raise ValueError(answer)
    return answer


class _Worker:
    def __init__(self) -> None:
        self._owner = os.getpid()
        self._process = _start()
        self.stop = weakref.finalize(self, _stop, self._process, self._owner)
        assert self._process.stdout
        if _READY not in self._process.stdout:  # after any lines that Python's own start printed
            self.stop()
            raise _cannot_start(f"{sys.executable} did not run it")

    def is_ready(self) -> bool:
        """A forked process must not share its parent's."""
        return self._owner == os.getpid() and self._process.poll() is None

    def ask(self, name: str, content: bytes) -> tuple[bool, str]:
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        memory = limits.PAPER_MEMORY + limits.UNPACKED_RATIO * len(content)
        seconds = limits.PAPER_SECONDS + len(content) / limits.PAPER_BYTES_A_SECOND
        with suppress(OSError, EOFError):  # on Windows, a dead pipe is no BrokenPipeError
            head = _REQUEST.pack(memory, seconds, len(name), len(content))
            _send(requests, head, name.encode(), content)
            is_text, size = _ANSWER.unpack(_receive(answers, _ANSWER.size))
            return is_text, _receive(answers, size).decode("utf-8", "surrogatepass")
        status = self._process.wait()
        if sys.platform != "win32" and status == -signal.SIGPROF:
            raise limits.PastLimit(f"takes longer to read than the limit, {seconds:.0f} s")
        raise limits.PastLimit(
            f"needs more memory than the limit, {memory // 10**6} MB, or crashed its reader"
        )


def _start() -> "subprocess.Popen[bytes]":
    # A frozen program's executable is the program itself, which would start again without end.
    if not sys.executable or getattr(sys, "frozen", False):
        raise _cannot_start("this program has no Python executable")
    try:
        return subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM, *_import_path()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            # If a library imports NumPy, each of its threads would count against the memory.
            env={**os.environ, "PYTHONPATH": "", "OPENBLAS_NUM_THREADS": "1"},
        )
    except OSError as error:
        raise _cannot_start(str(error)) from error


def _import_path() -> list[str]:
    """The program's, without the working folder, which may by now be one of documents."""
    path, home = [str(each) for each in sys.path if each], str(Path(__file__).parents[2])
    return path if home in path else [home, *path]


def _cannot_start(cause: str) -> TermspaceError:
    """Not a ReadError, for which a sound file would be skipped, and deleted by a sync."""
    return TermspaceError(
        f"PDF and Word files are read in a second Python process, which could not start: {cause}"
    )


def _stop(process: "subprocess.Popen[bytes]", owner: int) -> None:
    if owner == os.getpid():
        with suppress(OSError), process:  # which closes its pipes, and waits
            process.kill()


def _send(stream: IO[bytes], *pieces: bytes) -> None:
    stream.writelines(pieces)
    stream.flush()


def _receive(stream: IO[bytes], size: int) -> bytes:
    if len(data := stream.read(size)) < size:
        raise EOFError
    return data


def _confine(memory: int, seconds: float) -> None:
    """Past either, the process dies. Time is the processor's, so a busy machine loses no file."""
    if sys.platform != "win32":
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_DATA)
        with suppress(ValueError):  # a lower limit is set already, or macOS takes none
            resource.setrlimit(resource.RLIMIT_DATA, (memory, most))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.setitimer(signal.ITIMER_PROF, seconds)


def serve() -> None:
    """The worker's whole life. It ends when the program closes its standard input."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # what Ctrl-C means is up to the program
    requests, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing a library prints gets into an answer
    _send(answers, b"\n", _READY)
    while head := requests.read(_REQUEST.size):
        memory, seconds, name_size, size = _REQUEST.unpack(head)
        module, _, function = _receive(requests, name_size).decode().partition(":")
        read = getattr(import_module(module), function)
        _confine(memory, seconds)
        try:
            is_text, answer = True, read(_receive(requests, size))
        except ValueError as error:
            is_text, answer = False, str(error)
        encoded = answer.encode("utf-8", "surrogatepass")
        _send(answers, _ANSWER.pack(is_text, len(encoded)), encoded)
