import re
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import termspace as ts
from termspace import evaluation, readers

INTERRUPT_AT_IMPORT = """
import os, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
def interrupt(event, details):
    if event == "import" and details[0] == sys.argv[1]:
        signal.raise_signal(signal.SIGINT)
sys.addaudithook(interrupt)
from termspace.cli import main
main(["--version"])
"""


def python(*arguments):
    return subprocess.run([sys.executable, "-c", *arguments], capture_output=True, text=True)


def test_every_export_resolves_and_is_listed():
    assert sorted(ts.__all__) == sorted(name for names in ts._HOMES.values() for name in names)
    assert [getattr(ts, name).__name__ for name in ts.__all__] == ts.__all__
    assert set(ts.__all__) <= set(dir(ts))
    with pytest.raises(AttributeError, match="Indx"):
        _ = ts.Indx


def test_a_search_imports_no_other_feature():
    script = "import sys, termspace; termspace.Index(['a']).search('a'); print(*sys.modules)"
    loaded = set(python(script).stdout.split())
    assert "termspace.index" in loaded
    features = ("search.explanation", "evaluation", "readers", "expansion", "similarity.matrix")
    assert loaded.isdisjoint([*(f"termspace.{name}" for name in features), "scipy", "click"])


@pytest.mark.parametrize("module", ["numpy", "termspace.search.hits", "click"])
def test_ctrl_c_while_the_command_starts_prints_nothing(module):
    ended = python(INTERRUPT_AT_IMPORT, module)
    assert (ended.returncode, ended.stdout, ended.stderr) == (-signal.SIGINT, "", "")


def test_the_reference_names_everything_public():
    page = (Path(__file__).parents[1] / "docs" / "api.md").read_text(encoding="utf-8")
    named = set(re.findall(r"`(\w+)", page))
    assert {*ts.__all__, *evaluation.__all__, *readers.__all__} <= named
    methods = {name for name in dir(ts.Index) if not name.startswith("_")}
    assert methods == set(re.findall(r"`[Ii]ndex\.(\w+)", page))


def test_cython_modules_import_one_way_too():
    """import-linter reads only Python."""
    root = Path(__file__).parents[1]
    contracts = tomllib.loads((root / "pyproject.toml").read_text())["tool"]["importlinter"]
    layers = [layer.split(" | ") for layer in contracts["contracts"][0]["layers"]]
    depth = {name: at for at, names in enumerate(layers) for name in names}
    imports = [
        (path.parent.name, package)
        for path in (root / "src").rglob("*.p[yx][xd]")
        for package in re.findall(r"from termspace\.(\w+)", path.read_text(encoding="utf-8"))
    ]
    assert imports
    assert [pair for pair in imports if depth[pair[0]] > depth[pair[1]]] == []
