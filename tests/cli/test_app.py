import os
import signal
import sys
from pathlib import Path

import pytest

from termspace import Index
from termspace.cli import app

COMMANDS = app.termspace.list_commands(None)
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and locales")


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_is_listed_and_has_an_example(run, name):
    assert f"\n  {name} " in run().out
    assert f"termspace {name} " in run(name, "--help").out.partition("Example")[2]


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("serch", 2, "there are add"),
        ("search", 2, "Missing argument"),
        ("search plants.idx", 2, "either a query or --queries"),
        ("search plants.idx a -k -1", 2, "-k"),
        ("search plants.idx a -f xml", 2, "'xml' is not one of"),
        ("search plants.idx a -w bm26", 2, "bm26"),
        ("search plants.idx a -w bm25:b=7", 2, "b must be"),
        ("search plants.idx a --where year", 2, "not a condition"),
        ("search plants.idx a --where yaer=1", 1, "the index has 'Year'"),
        ("search plants.idx a --where year=soon", 1, "takes a number"),
        ("search plants.idx a --min-score nan", 1, "min_score"),
        ("search plants.idx a --stemmer english", 1, "index again"),
        ("search plants.idx a --show year -f trec", 2, "no column"),
        ("search plants.idx --queries none.txt", 1, "none.txt: No such file"),
        ("search plants.idx --queries plants.csv --query-text x", 1, "'x' for --query-text"),
        ("search plants.idx --queries -", 1, "no queries"),
        ("search plants.idx a --text title", 2, "do not apply"),
        ("search - --queries -", 2, "not both"),
        ("search - a", 1, "--input-format"),
        ("search missing a", 1, "missing: No such file"),
        ("search plants.csv a --stemmer elvish", 1, "elvish"),
        ("search plants.csv a --ngrams x", 2, "neither a number"),
        ("search plants.csv a --text body", 1, "no column 'body' for --text"),
        ("index plants.csv -o plants.csv", 1, "this is a file"),
        ("index plants.csv -o .", 1, "not an index"),
        ("index plants.idx -o other.idx", 1, "is an index"),
        ("index plants.csv -o x --field title=a", 2, "whole number"),
        ("info plants.csv", 1, "not an index"),
        ("index plants.csv -o plants.idx", 1, "--overwrite"),
        ("index plants.csv -o s3://bucket/x.idx", 2, "is a URL"),
        ("combine plants.idx -o gs://bucket/x.idx", 2, "is a URL"),
        ("evaluate plants.idx --runs s3://bucket/runs", 2, "is a URL"),
        ("length-bias plants.idx -o s3://bucket/bias.png", 2, "is a URL"),
        ("compact plants.csv", 1, "not an index"),
        ("delete plants.idx", 2, "Give the ids"),
    ],
)
def test_a_mistake_gets_one_line(run, plants, line, status, cause):
    ending = run(*line.split())
    assert ending.status == status
    assert cause in ending.error


def test_an_error_does_not_pass_on_escapes(run):
    assert "a\\x1b[2J\\n\\u202eb" in run("info", "a\x1b[2J\n\u202eb").error


def test_our_own_fault_gets_one_line_too(run, plants, monkeypatch):
    monkeypatch.setattr(Index, "open", lambda *_, **__: [][0])
    assert "unexpected IndexError" in run("info", "plants.idx").err
    monkeypatch.setenv("TERMSPACE_TRACEBACK", "1")
    with pytest.raises(IndexError):
        run("info", "plants.idx")


@posix
@pytest.mark.parametrize("format", ["table", "csv"])
def test_a_closed_pipe_ends_quietly(plants, start, format):
    Path("queries.txt").write_text("water\n" * 30_000)
    with start("search", "plants.idx", "--queries", "queries.txt", "-f", format) as process:
        assert process.stdout.read(5) == b"query"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_is_an_error(plants, start):
    with open("/dev/full", "wb") as full, start("info", "plants.idx", stdout=full) as process:
        assert (
            process.stderr.read() == b"termspace: error: standard output: No space left on device\n"
        )
        assert process.wait() == 1


@pytest.fixture
def unread_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@posix
@pytest.mark.parametrize(
    ("line", "is_done"),
    [
        ("add plants.idx notes", lambda: "a.txt" in Index.open("plants.idx")),
        ("index notes -o new.idx", lambda: "a.txt" in Index.open("new.idx")),
        ("evaluate plants.idx {} --runs runs", lambda: any(Path("runs").iterdir())),
        ("length-bias plants.idx {} -o bias.svg", lambda: Path("bias.svg").exists()),
        (
            "tune plants.idx {} --folds 2 -w dirichlet --save",
            lambda: str(Index.open("plants.idx").weighting) == "dirichlet",
        ),
        ("--help", lambda: True),
    ],
)
def test_the_work_is_done_though_nobody_reads(plants, start, unread_pipe, line, is_done):
    Path("notes").mkdir()
    Path("notes/a.txt").write_text("bud")
    Path("notes/skipped.png").write_text("")
    Path("queries").write_text("q1\tleaf\nq2\tstem\n")
    Path("qrels").write_text("q1 0 007 1\nq2 0 s3 1\nq2 0 lost 1\n")  # the last gets a warning
    arguments = line.format("--queries queries --qrels qrels").split()
    with start(*arguments, stdout=unread_pipe, stderr=unread_pipe) as process:
        assert process.wait() == 0
    assert is_done()


@posix
def test_a_failure_is_one_though_nobody_reads(plants, start, unread_pipe):
    with start("delete", "plants.idx", "lost", stderr=unread_pipe) as process:
        assert process.wait() == 1


@posix
def test_ctrl_c_ends_quietly_and_keeps_the_old_index(plants, start):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # the child inherits it
    with start(
        "index", "-", "--input-format", "lines", "-o", "plants.idx", "--overwrite"
    ) as process:
        signal.signal(signal.SIGINT, previous)
        process.stdin.write(b"more than a pipe holds\n" * 20_000)
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert (process.communicate()[1], process.returncode) == (
            b"",
            -signal.SIGINT,
        )  # or a shell's loop would go on
    assert list(Index.open("plants.idx")) == list(plants)


@posix
def test_an_ascii_locale(run, start):
    Path("notes").mkdir()
    Path("notes", "thé.txt").write_text("un café noir", encoding="utf-8")
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    for format, expected in [("csv", "1,thé.txt,"), ("table", "un caf\\xe9 noir")]:
        out, err = start("search", "notes", "café", "-f", format, **locale).communicate()
        assert err == b""
        assert expected in out.decode()
