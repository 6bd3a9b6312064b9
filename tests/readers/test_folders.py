"""Which files a folder gives, and what is read from each."""

import gzip
import io
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import papers
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given, settings
from hypothesis import strategies as st

from termspace.errors import MissingExtraError, ReadError
from termspace.readers import facts, read_documents


def ids(source, **options):
    return [record.id for record in read_documents(source, **options)]


def reasons(documents):
    return {Path(path).name: reason for path, reason in documents.skipped}


def test_a_folder_gives_all_its_documents(save, tmp_path):
    wanted = {
        "README": ("leaf", "leaf"),
        "a.pdf": (papers.pdf("café", "stem"), "café\fstem"),
        "b.docx": (papers.word("root", "bud"), "root\nbud"),
        "c.py": ("def grow(): ...\n", "def grow(): ..."),
        "changelog.Debian.gz": (gzip.compress(b"seed"), "seed"),
        "d.PDF.gz": (gzip.compress(papers.pdf("bark")), "bark"),
        "wide": ("sap".encode("utf-16"), "sap"),
    }
    for name, (content, _) in wanted.items():
        save(name, content)
    for name, content in {"program": b"\x7fELF\0", "film.ts": b"G\0", "site.key": b"x"}.items():
        save(name, content)
    documents = read_documents(tmp_path)
    assert {r.id: r.text for r in documents} == {name: t for name, (_, t) in wanted.items()}
    binary = dict.fromkeys(["program", "film.ts"], "binary, since it holds a NUL")
    assert reasons(documents) == {"site.key": "unknown format"} | binary


def test_a_page_s_metadata(save, tmp_path):
    os.utime(save("a/B.MD", "leaf"), (0, 86_400))
    for options in ({}, {"metadata": True}, {"metadata": "size"}):
        [record] = read_documents(tmp_path, **options)
        assert record.metadata.pop("stamp") < 2**53
        assert record.metadata == {
            "root": str(tmp_path),
            "path": "a/B.MD",
            "suffix": ".md",
            "size": 4,
            "modified": datetime(1970, 1, 2, tzinfo=UTC),
        }


def test_records_stay_records_beside_a_script_and_code_stays_code(save, tmp_path):
    for name in ("data/LICENSE", "data/_SUCCESS", "data/make.py", "app/a.js", "app/b.js"):
        save(name, "x")
    save("data/a.csv", "text\nleaf\n")
    save("app/package.json", '{"name": "app"}')
    assert ids(tmp_path / "data") == ["a.csv:1"]
    assert ids(tmp_path / "app") == ["a.js", "b.js"]


def bomb():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", bytes(300_000_000))
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.pdf", lambda: papers.pdf("leaf")[:90], "damaged"),
        ("a.pdf", bytes, "damaged"),
        ("a.pdf", papers.locked_pdf, "encrypted"),
        ("a.docx", lambda: papers.word("leaf")[:-500], "damaged"),
        ("a.docx", lambda: b"\xd0\xcf\x11\xe0" + bytes(508), "encrypted"),
        ("a.docx", bomb, "limit"),
        ("a.md.gz", lambda: b"leaf", "not a readable .gz"),
        ("a.html", lambda: "&#" + "1" * 5000 + ";", "not readable as html"),
    ],
)
def test_a_bad_page_is_an_error_alone_and_skipped_among_others(save, tmp_path, name, make, cause):
    bad, good = save(name, make()), save("z.txt", "leaf")
    with pytest.raises(ReadError, match=cause):
        ids(bad)
    for source in (tmp_path, [bad, good]):
        documents = read_documents(source)
        assert [record.id for record in documents] == ["z.txt"]
        assert cause in reasons(documents)[name]


@pytest.mark.parametrize(("extra", "module"), [("pdf", "pypdfium2"), ("docx", "docx")])
def test_a_missing_extra_is_named(save, tmp_path, monkeypatch, extra, module):
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.delitem(sys.modules, f"termspace.readers.formats.{extra}", raising=False)
    with pytest.raises(MissingExtraError, match=rf"\[{extra}\]"):
        ids(save(f"a.{extra}", "x"))
    documents = read_documents(tmp_path)
    assert list(documents) == []
    assert f"[{extra}]" in reasons(documents)[f"a.{extra}"]


def test_word_gives_what_its_reader_sees(save):
    def change(document):
        document.add_table(1, 2).cell(0, 1).text = "cell"
        document.sections[0].header.paragraphs[0].text = "header"
        edits = (
            "<w:r><w:t>spl</w:t></w:r><w:r><w:t>it</w:t><w:tab/></w:r>"
            "<w:ins><w:r><w:t>inserted</w:t></w:r></w:ins>"
            "<w:del><w:r><w:delText>deleted</w:delText></w:r></w:del>"
        )
        document.element.body.insert(0, parse_xml(f"<w:p {nsdecls('w')}>{edits}</w:p>"))

    [record] = read_documents(save("a.docx", papers.word(change=change)))
    assert record.text.split() == ["split", "inserted", "cell", "header"]


def test_several_sources_are_named_from_the_folder_that_holds_them(save, tmp_path):
    for name in ("a/docs/x.md", "b/docs/x.md", "b/todo.txt", "b/docs/.plan"):
        save(name, "two\nlines")
    save("b/t.csv", "text\nleaf\n")
    named = ["a/docs", "b/docs", "b/docs/x.md", "b/docs/.plan", "b/todo.txt", "b/t.csv"]
    assert ids([tmp_path / name for name in named]) == [
        *("a/docs/x.md", "b/docs/x.md", "b/docs/.plan", "b/todo.txt", "b/t.csv:1")
    ]
    (tmp_path / "empty").mkdir()
    for other in (tmp_path / "empty", tmp_path / "missing.md", save("e.csv", "text\n")):
        with pytest.raises(ReadError, match=other.name):
            ids([tmp_path / "a", other])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"include": "*.md"}, ["a.md", "docs/b.md", "docs/old/c.md"]),
        ({"include": "docs"}, ["docs/b.md", "docs/d.py", "docs/old/c.md"]),
        ({"include": "docs/**/*.md", "exclude": "old/"}, ["docs/b.md"]),
        ({"exclude": ["*.md", "!./a.md"]}, ["a.md", "docs/d.py"]),
    ],
)
def test_globs(save, tmp_path, options, expected):
    for name in ("a.md", "docs/b.md", "docs/old/c.md", "docs/d.py"):
        save(name, "leaf")
    assert ids(tmp_path, **options) == expected


def test_ignore_files_above_count_up_to_the_top_of_a_repository(save, tmp_path):
    save(".gitignore", b"\xef\xbb\xbf/docs/a.md\r\n# caf\xe9\r\n*.py\r\n")
    for name in ("docs/a.md", "docs/b.md", "docs/c.py"):
        save(name, "leaf")
    assert len(ids(tmp_path / "docs")) == 3
    (tmp_path / ".git").mkdir()
    assert ids(tmp_path / "docs") == ["b.md"]
    assert len(ids(tmp_path / "docs", gitignore=False)) == 3


TREE = ["a", "b.c", "#a", "!a", "a ", "d/a", "d/b.c", "d/e/a", "d/e/d", "e/d/b.c"]
PARTS = st.sampled_from(
    ["a", "d", "e", "*", "**", "*.c", "?", "[a-d]", "[!a]", r"\#a", r"a\ ", "#a"]
)
RULE = st.builds(
    lambda start, parts, end: start + "/".join(parts) + end,
    st.sampled_from(["", "", "!", "/", "!/"]),
    st.lists(PARTS, min_size=1, max_size=3),
    st.sampled_from(["", "", "/", "  "]),
)


@pytest.mark.skipif(not shutil.which("git") or os.name == "nt", reason="compares with Git")
@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(RULE, max_size=4), st.lists(RULE, max_size=2))
def test_ignoring_agrees_with_git(top, inner):
    with tempfile.TemporaryDirectory() as folder:
        rules = {".gitignore": "\n".join(top), "d/.gitignore": "\n".join(inner)}
        for name, content in (dict.fromkeys(TREE, "x") | rules).items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_text(content)
        subprocess.run(["git", "init", "-q", "--template=", folder], check=True)
        listing = ["git", "ls-files", "-z", "--others", "--exclude-per-directory=.gitignore"]
        kept = subprocess.check_output(listing, cwd=folder, text=True).split("\0")
        found = [file.name for file in read_documents(folder).listings()[0].files]
        assert set(found) == set(kept) & set(TREE)


MARKUP = {
    "py": ["\n", "\r\n", " ", "\f"],
    "md": ["\n", "\n# ", "\n```\n", " [x](y) ", "\n|-|-|\n", " `", " **"],
    "html": ["\n", "<p>", "<a\nhref=x> ", "<!--\n--> ", "<script>\n</script>", " <b>", "&amp;"],
}


@pytest.mark.parametrize("suffix", MARKUP)
@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.data())
def test_kept_lines_are_the_file_s(suffix, data):
    gaps = st.lists(st.sampled_from(MARKUP[suffix]), min_size=1, max_size=3).map("".join)
    titles = {"md": ["", "# T\n", "\n\n# T\n"], "html": ["", "\n<title>\nT</title>\n"], "py": [""]}
    content = data.draw(st.sampled_from(titles[suffix])) + "lead\n"
    content += "".join(f"{gap}w{n}" for n, gap in enumerate(data.draw(st.lists(gaps, max_size=8))))

    def lines(text):
        return {w[0]: text.count("\n", 0, w.start()) for w in re.finditer(r"w\d|lead", text)}

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"a.{suffix}")
        path.write_bytes(content.encode())
        [tidy], [kept] = read_documents(path), read_documents(path, keep_lines=True)
    assert kept.text.split() == tidy.text.split()
    assert lines(kept.text) == lines(content)


@pytest.mark.parametrize("space", [" ", "\t", "\xa0"])
def test_markdown_s_marks_go_with_any_space(save, space):
    page = "# Leaf \n## Use \n| a | b | \n| - | - | \n".replace(" ", space)
    [record] = read_documents(save("a.md", page))
    assert (record.fields["title"], record.fields["text"].split()) == ("Leaf", ["Use", "a:", "b."])


def test_a_log_s_colours_do_not_join_its_words(save, tmp_path):
    save("a.log", "\x1b[1;32mleaf\x1b[0m\x1b[K root")
    assert [record.text for record in read_documents(tmp_path)] == ["leaf root"]


@pytest.mark.parametrize(
    ("name", "head"), [("a.py", "# coding: {}"), ("a.xml", '<?xml version="1.0" encoding="{}"?>')]
)
def test_code_may_name_its_encoding(save, tmp_path, name, head):
    for declared, saved in (("koi8-r", "koi8-r"), ("koi8-r", "utf-8")):
        save(name, f"{head.format(declared)}\nлист".encode(saved))
        assert [record.text.split()[-1] for record in read_documents(tmp_path)] == ["лист"]
    for declared in ("none", "hex", "utf-8"):
        save(name, f"{head.format(declared)}\nлист".encode("koi8-r"))
        documents = read_documents(tmp_path)
        assert (list(documents), len(documents.skipped)) == ([], 1)


def test_a_text_box_is_not_joined_to_the_paragraph_that_anchors_it(save):
    def add_box(document):
        box = "<w:txbxContent><w:p><w:r><w:t>root</w:t></w:r></w:p></w:txbxContent>"
        run = parse_xml(f"<w:r {nsdecls('w')}><w:pict>{box}</w:pict></w:r>")
        document.paragraphs[0]._p.insert(0, run)

    [record] = read_documents(save("a.docx", papers.word("leaf", change=add_box)))
    assert record.text.split() == ["root", "leaf"]


def test_a_fresh_write_is_waited_out_where_ctime_is_the_time_of_creation(monkeypatch):
    """As on Windows."""
    slept, now = [], 1000.5
    monkeypatch.setattr(facts, "time", SimpleNamespace(time=lambda: now, sleep=slept.append))
    facts._wait_for_the_clock(SimpleNamespace(st_ctime_ns=5, st_mtime_ns=1000_495_000_000))
    assert slept == [pytest.approx(0.015)]


@pytest.mark.parametrize(
    "top", ["title: 'Leaf fall'\n---\n\n", "---\n\n# Leaf fall\n", "title: Leaf fall\n---\n# Why\n"]
)
def test_front_matter_gives_a_title_and_keeps_its_words_and_lines(tmp_path, top):
    (tmp_path / "note.md").write_text(f"---\ntags: autumn\n{top}Frost\n")
    (note,) = read_documents(tmp_path, keep_lines=True)
    assert note.fields["title"] == "Leaf fall"
    lines = ["Leaf fall", *note.fields["text"].split("\n")]
    assert (lines[1], lines[5:]) == ("tags: autumn", ["Frost"])
