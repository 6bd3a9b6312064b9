"""Sources that could be misread without a word."""

import random

import pytest

from termspace.errors import ReadError
from termspace.readers import read_documents, read_queries


def link(path, target):
    try:
        path.symlink_to(target)
    except OSError:
        pytest.skip("this system makes no symbolic links")


def test_links_are_skipped_and_counted(save, tmp_path):
    save("notes/a.txt", "leaf")
    link(tmp_path / "notes/b.txt", save("outside/secret.txt", "secret"))
    link(tmp_path / "notes/c.txt", save("notes/.hidden", "secret"))
    link(tmp_path / "notes/d", tmp_path / "outside")
    documents = read_documents(tmp_path / "notes")
    assert [record.text for record in documents] == ["leaf"]
    assert [skip.reason for skip in documents.skipped] == ["hidden", *["a link"] * 3]
    assert [record.text for record in read_documents(tmp_path / "notes/b.txt")] == ["secret"]
    link(tmp_path / "notes/corpus.jsonl", save("outside/c.jsonl", '{"text": "secret"}'))
    with pytest.raises(ReadError, match="a link"):
        list(read_documents(tmp_path / "notes"))


def test_files_beside_a_corpus_are_counted(save, tmp_path):
    save("corpus.jsonl", '{"text": "leaf"}')
    others = [save("a.txt", "root"), save("old/corpus.jsonl", '{"text": "stem"}')]
    documents = read_documents(tmp_path)
    assert [record.text for record in documents] == ["leaf"]
    assert [skip.path for skip in documents.skipped] == list(map(str, others))


@pytest.mark.parametrize("name", ["staging/yarn.lock", "app.tsbundle"])
def test_names_like_ours_do_not_make_an_index(save, tmp_path, name):
    save(f"site/{name}", "")
    save("site/a.txt", "leaf")
    assert "site/a.txt" in [record.id for record in read_documents(tmp_path)]


def test_stray_quotes_do_not_swallow_records(save):
    path = save("a.tsv", 'id\ttext\n1\t"Hello\n2\tpear 5"\n')
    with pytest.raises(ReadError, match=r"line 2: .*line 3.*--no-quoting.* --quoting"):
        list(read_documents(path))
    assert [r.text for r in read_documents(path, quoting=False)] == ['"Hello', 'pear 5"']
    assert [r.text for r in read_documents(path, quoting=True)] == ["Hello\n2\tpear 5"]
    assert [r.text for r in read_documents(save("b.tsv", 'id\ttext\n1\t"a\nb"\n'))] == ["a\nb"]


@pytest.mark.parametrize("place", [0, 1, 700, 1200])
@pytest.mark.parametrize("usual", ["12", "2024-02-01", "1 Feb 2024", "yes", "['a']", "red"])
def test_a_dirty_cell_is_noted_wherever_it_stands(save, usual, place):
    cells = [usual] * 1200
    cells.insert(place, "1984" if usual == "red" else "tbd")
    path = save("a.csv", "text,x\n" + "".join(f"leaf,{cell}\n" for cell in cells))
    documents = read_documents(path, metadata=True)
    assert len(list(documents)) == len(cells)
    noted = [f"line {place + 2}: 'tbd'" in note for note in documents.notes]
    assert noted == ([] if usual == "red" else [True])


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("grid[row](column) and 2**3**4", None),
        ("x**2 + y**2 and (a)**2 + b**2 and m[i][j](k)", None),
        ("see[this](http://example.org)one", "see this one"),
        ("[a](x.html)[b](y.html) c`d`e, **f** [g](h).", "a b c d e, f g."),
    ],
)
def test_markdown_fuses_no_words(save, page, text):
    [record] = read_documents(save("a.md", page))
    assert record.text == (text or page)


@pytest.mark.parametrize("mark", [" ", ":", ": ", ". ", ",", ") "])
def test_leading_numbers_can_be_ids(save, mark):
    ids = list(map(str, random.Random(0).sample(range(2000), 600)))
    path = save("topics", "".join(f"{id}{mark}pear {id}\n\n" for id in ids))
    assert dict(read_queries(path, leading_ids=True)) == {id: f"pear {id}" for id in ids}
    assert next(read_queries(path, leading_ids=True, format="lines"))[0] == "1"
    path = save("log", "2 pears\napple\n")
    assert dict(read_queries(path, leading_ids=True)) == {"1": "2 pears", "2": "apple"}


def test_has_ids(save):
    path = save("a.csv", "sku,text\na,leaf\n")
    assert (read_documents(path).has_ids, read_documents(path, id="sku").has_ids) == (False, True)
