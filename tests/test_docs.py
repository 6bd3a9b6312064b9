"""Run the examples of README.md and docs/.

A page's ```python blocks run in one namespace, in an empty folder. Where an ```output block
comes next, it must be what the example printed.
"""

import re
import sys
from pathlib import Path
from types import ModuleType

import pytest

ROOT = Path(__file__).parents[1]
EXAMPLE = re.compile(r"^```python\n(.*?)^```$(?:\s*^```output\n(.*?)^```$)?", re.M | re.S)
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if EXAMPLE.search(page.read_text(encoding="utf-8"))
]


def lines(text):
    return [line.rstrip() for line in text.strip().splitlines()]


def run_page(page, capsys, monkeypatch):
    text = page.read_text(encoding="utf-8")
    module = ModuleType("example")  # dataclasses and pickle look a class's module up
    monkeypatch.setitem(sys.modules, module.__name__, module)
    for example in EXAMPLE.finditer(text):
        above = text.count("\n", 0, example.start(1))
        exec(compile("\n" * above + example[1], str(page), "exec"), vars(module))
        printed = capsys.readouterr().out
        if example[2] is not None:
            assert lines(printed) == lines(example[2]), f"{page.name}, line {above}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_page(page, capsys, monkeypatch)


def test_a_wrong_output_fails(tmp_path, capsys, monkeypatch):
    page = tmp_path / "page.md"
    page.write_text("```python\nprint(1)\n```\n\n```output\n2\n```\n")
    with pytest.raises(AssertionError, match="line 1"):
        run_page(page, capsys, monkeypatch)
