"""Runs and plots go where `open` would put them, and only when they are whole."""

import errno
import os
import stat
import subprocess
import sys

import pytest

import termspace as ts
from termspace.evaluation import length_bias, write_run

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs links and pipes")
LINE = b"q Q0 0 1 1 termspace\n"


def run_to(path, query_id="q"):
    write_run(path, [query_id], ts.Index(["a"], weighting="nnn.nnn").search_batch(["a"]))


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_link_is_written_through(tmp_path, link):
    target = tmp_path / "target"
    target.write_text("an old run, longer than the new one")
    target.chmod(0o600)
    link(target, tmp_path / "link")
    with pytest.raises(ValueError, match="query id"):
        run_to(tmp_path / "link", "not one word")
    assert target.read_text().startswith("an old run")
    run_to(tmp_path / "link")
    assert (target.read_bytes(), stat.S_IMODE(target.stat().st_mode)) == (LINE, 0o600)
    assert (tmp_path / "link").samefile(target)


def test_a_pipe_is_written_through(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        run_to(tmp_path / "pipe")
        assert pipe.read() == LINE


def test_redirected_output_is_added_to(tmp_path):
    # Not /dev/stdout: if this failed for root, it would replace that link with a file.
    script = (
        "import termspace as ts; from termspace.evaluation import write_run; "
        "write_run('/dev/fd/1', 'q', ts.Index(['a'], weighting='nnn.nnn').search_batch(['a']))"
    )
    (tmp_path / "log").write_bytes(b"earlier\n")
    with (tmp_path / "log").open("ab") as log:
        subprocess.run([sys.executable, "-c", script], stdout=log, check=True)
    assert (tmp_path / "log").read_bytes() == b"earlier\n" + LINE


def test_errors_name_the_path_that_was_given(tmp_path):
    with pytest.raises(FileNotFoundError) as caught:
        run_to(tmp_path / "lost" / "run")
    assert caught.value.filename == str(tmp_path / "lost" / "run")
    with pytest.raises(ValueError, match="is a URL"):
        run_to("s3://bucket/run")


def test_a_plot_that_fails_leaves_the_old_one(dataset, tmp_path, monkeypatch):
    def fill_the_disk(_, file, **__):
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("matplotlib.figure.Figure.savefig", fill_the_disk)
    (tmp_path / "bias.png").write_text("old")
    with pytest.raises(OSError, match=r"No space.*bias\.png"):
        length_bias(*dataset).plot(tmp_path / "bias.png")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_an_error_about_another_file_keeps_its_path(tmp_path):
    query_ids = (path.read_text() for path in [tmp_path / "topics"])
    with pytest.raises(FileNotFoundError) as caught:
        write_run(tmp_path / "run", query_ids, [])
    assert caught.value.filename == str(tmp_path / "topics")
    assert not list(tmp_path.iterdir())
