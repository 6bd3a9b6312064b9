"""`termspace sync`, and where hits are in their files."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from itertools import count
from pathlib import Path

import papers
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from termspace import Index


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


def texts(path):
    index = Index.open(path)
    return {id: index[id] for id in index}


@pytest.fixture
def notes(run):
    write({"p/n/a.md": "leaf", "p/n/sub/b.txt": "root", "p/n/c.txt": "stem"})
    assert run("index", "p/n", "-o", "p/i").status == 0
    return texts("p/i")


NAMES = st.sampled_from(["a.txt", "b.md", "c", "x/a.txt", "x/d.py", "y/a.txt", "y/old.txt"])
WORDS = st.lists(st.sampled_from(["leaf", "root", "stem", "\0", "\udcff"]), max_size=3)
CHANGES = st.one_of(
    st.tuples(st.just("write"), NAMES, WORDS.map(" ".join)),
    st.tuples(st.just("write"), st.just(".gitignore"), st.sampled_from(["", "x/", "*.txt"])),
    st.tuples(st.just("move"), NAMES, NAMES),
    st.tuples(st.just("move"), st.sampled_from("xyz"), st.sampled_from("xyz")),
    st.tuples(st.just("delete"), NAMES, st.none()),
)


def apply(folder, change, name, other):
    path = folder / name
    if change == "write":
        write({path: other.encode(errors="surrogateescape")})
        os.utime(path, (0, 0))  # as after unpacking an archive: times tell nothing
    elif change == "delete":
        path.unlink(missing_ok=True)
    elif path.exists() and name != other:
        shutil.rmtree(folder / other, ignore_errors=True)
        os.renames(path, folder / other)


def results(path):
    index = Index.open(path)
    scores = [dict(index.search(query, 100)) for query in ("leaf", "roots stem")]
    return scores, {id: (index[id], index.metadata(id)) for id in index}, index.statistics()


@settings(
    max_examples=25,
    deadline=None,
    derandomize=True,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.lists(CHANGES, min_size=1, max_size=5), min_size=1, max_size=3), st.booleans())
def test_sync_gives_a_fresh_build(run, rounds, several):
    top = Path(tempfile.mkdtemp(dir="."))
    write({top / "m/keep.md": "stem", top / "n/keep.md": "leaf roots"})
    for name, text in {"a.txt": "leaf", "x/a.txt": "root", "y/a.txt": "stem"}.items():
        apply(top / "n", "write", name, text)
    options = [top / "n", *[top / "m"] * several, "--stemmer", "english", "--exclude-files", "old*"]
    assert run("index", *options, "-o", top / "i").status == 0
    for changes in rounds:
        for change in changes:
            apply(top / "n", *change)
        assert run("sync", top / "i").status == 0
        assert run("index", *options, "-o", top / "fresh", "--overwrite").status == 0
        assert results(top / "i") == results(top / "fresh")


def test_only_what_changed_is_read_or_saved(run, notes):
    manifest = Path("p/i/termspace-manifest.json")
    before = manifest.read_bytes()
    assert "no changes" in run("sync", "p/i").err
    assert manifest.read_bytes() == before
    write({"p/n/a.md": "bark", "p/n/d.md": "bud", "p/n/e.md": "sap"})
    os.remove("p/n/c.txt")
    assert "added 2, replaced 1, deleted 1; 4 in all" in run("sync", "p/i").err


@pytest.mark.parametrize("left", [None, {}, {"p/m/x.pdf": "damaged"}, {"p/m/x.csv": "text\nleaf"}])
@pytest.mark.parametrize("sources", [["p/m"], ["p/n", "p/m"]])
def test_a_missing_or_empty_source_changes_nothing(run, notes, sources, left):
    write({"p/m/x.md": "bud"})
    run("index", *sources, "-o", "j")
    before = texts("j")
    shutil.rmtree("p/m")
    if left is not None:
        os.mkdir("p/m")
        write(left)
    write({"p/n/a.md": "bark"})
    ended = run("sync", "j")
    assert (ended.status, texts("j")) == (1, before)
    assert os.path.join("p", "m") in ended.err.splitlines()[-1]


def test_documents_from_elsewhere_are_left_alone(run, notes):
    write({"m/other.md": "bud", "r.csv": "id,text\nr1,sap\n", "p/n/sub/new.md": "bark"})
    for source in ("m", "r.csv", "p/n/sub/new.md"):
        assert run("add", "p/i", source).status == 0
    os.remove("p/n/sub/new.md")
    assert "deleted 1" in run("sync", "p/i").err
    assert texts("p/i") == notes | {"other.md": "bud", "r1": "sap"}
    write({"p/n/other.md": "namesake"})
    assert "added from elsewhere" in run("sync", "p/i").error


def test_a_combined_index_loses_nothing(run, notes):
    write({"m/other.md": "bud"})
    run("index", "m", "-o", "j")
    Index.combine([Index.open("p/i"), Index.open("j")]).save("both")
    assert "no changes; 4 in all" in run("sync", "both").err
    run("combine", "p/i", "j", "-o", "all")
    assert "does not know" in run("sync", "all").error


def test_the_index_may_move_alone_or_with_its_folder(run, notes):
    shutil.move("p", "q")
    assert run("search", "q/i", "leaf").out.split()[1] == os.path.join("q", "n", "a.md:1")
    os.remove("q/n/c.txt")
    assert "deleted 1" in run("sync", "q/i").err
    shutil.move("q/i", "i")
    assert "no changes" in run("sync", "i").err
    shutil.rmtree("q")
    write({"n/stranger.md": "bud"})
    assert "missing" in run("sync", "i").error


def test_files_of_records_are_read_again(run):
    write({"a.csv": "key,title,year\nx,leaves,1\n", "b.csv": "key,title,year\ny,roots,2\n"})
    options = ["--id", "key", "--field", "title=2", "--metadata", "year", "--stemmer", "english"]
    run("index", "a.csv", "b.csv", "-o", "i", *options)
    assert "no changes" in run("sync", "i").err
    write({"b.csv": "key,title,year\nz,roots,3\n"})
    assert run("sync", "i").status == 0
    assert run("search", "i", "root", "--where", "year=3", "-f", "json").ids == ["z"]
    write({"b.csv": "key,title,year\n"})
    assert "b.csv: no documents" in run("sync", "i").error
    write({"b.csv": "key,title,year\nz,stems,3\n"})
    run("add", "i", "-", "--input-format", "csv", "--upsert", stdin="key,title\nx,buds\n")
    assert "would undo" in run("sync", "i").error


KILLED_AT_A_STEP = """
import os, signal, sys
from termspace.cli import app
left = int(sys.argv[1])
def step(event, details):
    global left
    if event in ("open", "os.rename", "os.remove") and "p/i" in str(details[0]):
        left -= 1
        if left < 0:
            os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(step)
app.main(["sync", "p/i"])
"""


@pytest.mark.skipif(os.name == "nt", reason="needs SIGKILL")
def test_killed_at_any_step_it_leaves_the_old_index_or_the_new(run, notes):
    write({"p/n/a.md": "bark", "p/n/d.md": "bud"})
    os.remove("p/n/c.txt")
    new, seen = {"a.md": "bark", "d.md": "bud", "sub/b.txt": "root"}, []
    shutil.copytree("p/i", "old")
    variables = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    for steps in count():
        shutil.rmtree("p/i")
        shutil.copytree("old", "p/i")
        ended = subprocess.run([sys.executable, "-c", KILLED_AT_A_STEP, str(steps)], env=variables)
        if ended.returncode != -signal.SIGKILL:
            break
        seen.append(texts("p/i"))
        assert run("sync", "p/i").status == 0
        assert texts("p/i") == new
    assert all(state in (notes, new) for state in seen)
    assert (seen[0], seen[-1], ended.returncode) == (notes, new, 0)


@pytest.mark.parametrize("where", ["n", "i", "fields"])
def test_a_hit_gives_its_line_or_page(run, where):
    write(
        {
            "n/a.py": "\n\n# a leaf\nx = 1\n# a green leaf\n",
            "n/b.md": "# Title\n\n```\ncode\n```\ngreen leaf\n",
            "n/c.html": "<html>\n<title>T</title>\n<style>\n</style>\n<p>green\n",
            "n/d.pdf": papers.pdf("root", "", "green leaf"),
            "n/e.docx": papers.word("root", "green leaf"),
        }
    )
    run("index", "n", "-o", "i")
    run("index", "n", "-o", "fields", "--field", "title=3", "--field", "text=1")
    ends = ["a.py:5", "b.md:6", "c.html:5", "d.pdf#page=3", "e.docx"]
    expected = {os.path.join("n", end) for end in ends}
    rows = run("search", where, "green leaf", "--show", "location", "-f", "json").json
    assert {row["location"] for row in rows} == expected
    assert expected <= set(run("search", where, "green leaf").out.split())
    conditions = ["--where", "suffix=PDF", "--where", "size>9", "--where", "modified>2020-01-01"]
    assert run("search", where, "green", *conditions, "-f", "json").ids == ["d.pdf"]


def test_a_file_without_a_suffix_can_be_asked_for(run):
    write({"n/README": "leaf", "n/a.md": "leaf"})
    assert run("search", "n", "leaf", "--where", "suffix=", "-f", "json").ids == ["README"]
    assert run("search", "n", "leaf", "--where", "suffix!=", "-f", "json").ids == ["a.md"]


def test_skipped_files_are_counted_named_or_listed(run):
    write({"n/a.md": "leaf"} | dict.fromkeys(["n/b.png", "n/c.png", "n/d.pdf", "n/e.pdf"], "x"))
    err = run("index", "n", "-o", "i").err
    assert [name in err for name in ("b.png", "c.png", "d.pdf", "e.pdf")] == [
        True,
        False,
        True,
        True,
    ]
    assert "skipped 4 in all" in err
    assert "c.png" in run("sync", "i", "--list-skipped").err
    assert "c.png" in run("search", "n", "leaf", "--list-skipped").err


def test_pages_join_an_index_whose_size_is_another_thing(run):
    Index(["leaf"], ids=["x"], metadata=[{"size": "large"}]).save("i")
    write({"a.md": "root"})
    assert run("add", "i", "a.md").status == 0
    assert "size" not in Index.open("i").metadata("a.md")


@pytest.mark.parametrize(("name", "left"), [("x.md", ""), ("x.pdf", ""), ("x.pdf", "damaged")])
def test_a_file_that_is_a_source_may_not_become_empty(run, notes, name, left):
    write({name: papers.pdf("bud"), "empty.md": ""})
    run("index", "p/n", name, "empty.md", "-o", "j")
    assert run("sync", "j").status == 0
    before = texts("j")
    write({name: left, "p/n/a.md": "bark"})
    ended = run("sync", "j")
    assert (ended.status, texts("j")) == (1, before)
    assert name in ended.err.splitlines()[-1]


def test_an_index_that_moved_alone_may_then_move_with_its_folder(run, notes):
    os.renames("p/i", "p/deep/i")
    assert "no changes" in run("sync", "p/deep/i").err
    shutil.move("p", "q")
    write({"q/n/d.md": "bud"})
    assert "added 1" in run("sync", "q/deep/i").err


def test_a_copy_says_which_folder_it_follows(run, notes):
    shutil.copytree("p", "q")
    write({"q/n/d.md": "bud"})
    for _ in range(2):
        assert "not its copy" in run("sync", "q/i").err
    assert texts("q/i") == notes
    assert "added 1" in run("sync", "q/i", "--source", "q/n").err
    assert run("sync", "q/i").err == "termspace: no changes; 4 in all\n"


@pytest.mark.parametrize("now", [["p/m"], ["p/m", "p/o"], ["p/m/sub"], ["p/m/a.md", "p/m/sub"]])
@pytest.mark.parametrize("old", [["p/n"], ["p/n", "p/o"]])
def test_sources_may_be_named_anew(run, notes, old, now):
    write({"p/o/x.md": "leaf bud"})
    run("index", *old, "-o", "j")
    os.rename("p/n", "p/m")
    assert "--source" in run("sync", "j").error
    assert run("sync", "j", *(f"--source={each}" for each in now)).status == 0
    run("index", *now, "-o", "fresh")
    assert results("j") == results("fresh")
    assert run("info", "j", "-f", "json").json["sources"] == list(map(os.path.realpath, now))
    assert "no changes" in run("sync", "j").err
    write({"p/m/sub/new.md": "sap"})
    for index in ("j", "fresh"):
        assert run("add", index, "p/m/sub/new.md").status == 0
    assert texts("j") == texts("fresh")


def test_a_new_source_takes_in_the_files_that_were_added_from_it(run, notes):
    os.rename("p/n", "p/m")
    run("add", "p/i", "p/m", "--root", "p/m", "--upsert")
    write({"p/o/x.md": "bud"})
    run("add", "p/i", "p/o")
    assert run("sync", "p/i", "--source", "p/m", "--source", "p/o").status == 0
    run("index", "p/m", "p/o", "-o", "fresh")
    assert results("p/i") == results("fresh")


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_a_link_may_take_the_place_of_the_folder(run, notes):
    os.rename("p/n", "far")
    os.symlink("../far", "p/n")
    assert run("sync", "p/i").err == "termspace: no changes; 3 in all\n"


@pytest.mark.parametrize("source", ["absent", "-", "p/i", "empty", "r.csv"])
def test_an_unfit_new_source_changes_nothing(run, notes, source):
    os.mkdir("empty")
    write({"r.csv": "text\nleaf\n"})
    assert source in run("sync", "p/i", "--source", source).error
    assert "no changes; 3 in all" in run("sync", "p/i").err


def test_a_file_of_records_may_be_renamed(run):
    write({"a.csv": "id,text\nx,leaf\n"})
    run("index", "a.csv", "-o", "i")
    os.rename("a.csv", "b.csv")
    assert run("sync", "i", "--source", "b.csv").status == 0
    write({"b.csv": "id,text\ny,root\n"})
    run("sync", "i")
    assert texts("i") == {"y": "root"}


def test_sync_names_files_as_they_would_be_typed(run, notes):
    write({"p/n/x.png": "x"})
    assert f"skipped {os.path.join('p', 'n', 'x.png')}:" in run("sync", "p/i").err
