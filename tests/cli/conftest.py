import io
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

import termspace
from termspace.cli import app


class Ending(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    @property
    def ids(self):
        return [row["id"] for row in self.json]

    @property
    def error(self):
        """The one line of a failure."""
        assert self.status != 0
        assert self.out == ""
        assert self.err.count("\n") == 1
        assert "unexpected" not in self.err
        return self.err


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")

    def command(*arguments, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        return Ending(app.run(list(map(str, arguments))), *capsys.readouterr())

    return command


@pytest.fixture
def start(tmp_path):
    """Starts a command as a process of its own."""

    def process(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **variables):
        package_path = str(Path(termspace.__file__).parents[1])
        return subprocess.Popen(
            [sys.executable, "-m", "termspace", *arguments],
            cwd=tmp_path,
            env={**os.environ, "PYTHONPATH": package_path, **variables},
            stdin=subprocess.PIPE,
            stdout=stdout,
            stderr=stderr,
        )

    return process


@pytest.fixture
def plants(run):
    """plants.csv, and its index plants.idx."""
    Path("plants.csv").write_text(
        "id,title,text,Year,wild,seen\n"
        "007,Leaf,The leaf makes sugar from light and water,2019,yes,2019-03-14\n"
        "r 2,Root,The root drinks water,2021,no,2021-11-02\n"
        "s3,Stem,The stem carries water and sugar to the café,,yes,2022-01-25\n",
        encoding="utf-8",
    )
    assert run("index", "plants.csv", "-o", "plants.idx", "--all-metadata").status == 0
    return termspace.Index.open("plants.idx")
