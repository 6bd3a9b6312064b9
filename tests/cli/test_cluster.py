import json

import pytest

from termspace.cli.app import run


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "notes.csv"
    path.write_text(
        "id,text\na,apple pie\nb,blue sky\nc,apple\nd,blue\ne,apple tart\nf,blue sea\ng,apple jam\n"
    )
    return str(path)


def test_the_summary(source, capsys):
    assert run(["cluster", source, "2", "--terms", "1", "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out) == [
        {"cluster": 0, "documents": 4, "typical": "c", "terms": ["apple"]},
        {"cluster": 1, "documents": 3, "typical": "d", "terms": ["blue"]},
    ]


def test_labels(source, capsys):
    assert run(["cluster", source, "2", "--labels", "--format", "csv"]) == 0
    rows = [line.rsplit(",", 1)[0] for line in capsys.readouterr().out.splitlines()]
    assert rows == ["id,cluster", "a,0", "b,1", "c,0", "d,1", "e,0", "f,1", "g,0"]


def test_more_clusters_than_documents(source, capsys):
    assert run(["cluster", source, "8"]) == 1
    assert "cannot make 8 clusters of 7 documents" in capsys.readouterr().err
