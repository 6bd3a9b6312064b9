"""PDF and Word files that would take a machine's memory or time, or crash their reader."""

import io
import os
import signal
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path

import papers
import pytest

from termspace import ReadError, TermspaceError
from termspace.readers import confined, limits, read_documents

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits memory")
on_posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and fork")


def paragraphs(count):
    """A Word file of that many empty ones."""
    plain, file = zipfile.ZipFile(io.BytesIO(papers.word("leaf"))), io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in plain.namelist():
            content = plain.read(name).replace(b"<w:body>", b"<w:body>" + b"<w:p/>" * count, 1)
            archive.writestr(name, content if name == "word/document.xml" else plain.read(name))
    return file.getvalue()


def texts(source):
    return [record.text for record in read_documents(source)]


@on_linux
def test_a_small_file_cannot_take_much_memory(save, tmp_path):
    save("a.pdf", papers.pdf("leaf", padding=900))
    save("b.docx", paragraphs(6_000_000))
    save("c.pdf", papers.pdf("root", padding=20))
    save("d.docx", paragraphs(10_000))
    documents = read_documents(tmp_path)
    assert [record.text for record in documents] == ["root", "leaf"]
    assert [os.path.basename(each.path) for each in documents.skipped] == ["a.pdf", "b.docx"]
    assert all("more memory than the limit" in each.reason for each in documents.skipped)


@on_posix
def test_nor_much_time(save, monkeypatch):
    path = save("a.pdf", papers.pdf(*["leaf"] * 20, padding=50))
    monkeypatch.setattr(limits, "PAPER_SECONDS", 0.01)
    monkeypatch.setattr(limits, "PAPER_BYTES_A_SECOND", 1e12)
    with pytest.raises(ReadError, match=r"a\.pdf: takes longer to read than the limit"):
        texts(path)


def test_a_worker_serves_many_files_and_a_dead_one_is_replaced(save):
    path = save("a.pdf", papers.pdf("leaf"))
    assert texts(path) == ["leaf"]
    worker = confined._thread.worker
    with pytest.raises(ReadError, match="damaged"):
        texts(save("b.pdf", "no PDF"))
    assert confined._thread.worker is worker
    worker.stop()
    assert texts(path) == ["leaf"]


def test_threads_get_their_own_texts(save):
    paths = [save(f"{n}.pdf", papers.pdf(f"page {n}")) for n in range(20)]
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(texts, paths)) == [[f"page {n}"] for n in range(20)]


def test_the_worker_runs_no_start_up_file_from_the_programs_path(save, tmp_path, monkeypatch):
    """`python -m termspace index .` has the folder of documents on its path."""
    save("sitecustomize.py", f"open({str(tmp_path / 'ran')!r}, 'w')")
    monkeypatch.syspath_prepend(tmp_path)
    assert in_a_new_worker(save("a.pdf", papers.pdf("leaf"))) == ["leaf"]
    assert not (tmp_path / "ran").exists()


def in_a_new_worker(source):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(texts, source).result()


def test_the_worker_runs_this_copy_of_the_package(monkeypatch):
    """The program may have found it in a working folder that it has since left."""
    home = Path(confined.__file__).parents[2]
    monkeypatch.setattr(sys, "path", ["", *(each for each in sys.path if Path(each) != home)])
    assert confined._import_path()[0] == str(home)
    assert "" not in confined._import_path()


def test_what_the_worker_prints_is_no_part_of_an_answer(save, tmp_path, monkeypatch):
    save("noisy.py", "def read(content):\n    print('warning', flush=True)\n    return 'leaf'")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(confined, "_PROGRAM", f"print(end='hi', flush=True); {confined._PROGRAM}")
    monkeypatch.setattr(confined, "_thread", threading.local())
    assert confined.run(import_module("noisy").read, b"") == "leaf"


@pytest.mark.parametrize(
    ("owner", "name", "value"),
    [
        (sys, "executable", "no-such-python"),
        (sys, "executable", None),
        (sys, "frozen", True),
        (confined, "_PROGRAM", "raise SystemExit"),
    ],
)
def test_no_file_is_blamed_for_a_worker_that_cannot_start(
    save, tmp_path, monkeypatch, owner, name, value
):
    """Skipped as damaged, it would be deleted by a sync."""
    save("a.pdf", papers.pdf("leaf"))
    monkeypatch.setattr(owner, name, value, raising=False)
    with pytest.raises(TermspaceError, match="second Python process, which could not start"):
        in_a_new_worker(tmp_path)


@on_posix
def test_ctrl_c_is_left_to_the_program(save):
    path = save("a.pdf", papers.pdf("leaf"))
    texts(path)
    worker = confined._thread.worker
    worker._process.send_signal(signal.SIGINT)
    assert texts(path) == ["leaf"]
    assert confined._thread.worker is worker
