import importlib
import sys

import pytest

import termspace as ts
from termspace.integrations import frames


def hide(monkeypatch, library):
    for name in [library, *(name for name in sys.modules if name.startswith(f"{library}."))]:
        monkeypatch.setitem(sys.modules, name, None)


@pytest.mark.parametrize(
    ("extra", "library"),
    [("sklearn", "sklearn"), ("pyterrier", "pyterrier"), ("langchain", "langchain_core")],
)
def test_a_module_names_its_extra(monkeypatch, extra, library):
    hide(monkeypatch, library)
    monkeypatch.delitem(sys.modules, f"termspace.integrations.{extra}", raising=False)
    with pytest.raises(ts.MissingExtraError, match=rf"pip install .*\[{extra}\]"):
        importlib.import_module(f"termspace.integrations.{extra}")


@pytest.mark.parametrize("extra", ["pandas", "polars"])
def test_a_frame_names_its_extra(monkeypatch, extra):
    hide(monkeypatch, extra)
    with pytest.raises(ts.MissingExtraError, match=rf"pip install .*\[{extra}\]"):
        getattr(frames, f"to_{extra}")(ts.Index().search("a"))
