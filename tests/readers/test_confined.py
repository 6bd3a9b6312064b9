"""PDF and Word files that would take a machine's memory or time, or crash their reader."""

import io
import os
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import papers
import pytest

from termspace import ReadError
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
