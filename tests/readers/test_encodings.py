import bz2
import csv
import gzip
import lzma
import random

import pytest
import zstandard

from termspace.errors import ReadError
from termspace.readers import read_documents

FILES = {
    "a.csv": "id,text\n1,café “thé”\n",
    "a.jsonl": '{"text": "café “thé”"}',
    "a.json": '["café “thé”"]',
    "a.txt": "café “thé”",
    "a.html": "<p>café “thé”",
}
PACKERS = {"gz": gzip, "bz2": bz2, "xz": lzma, "zst": zstandard}


def texts(source, **options):
    return [record.text for record in read_documents(source, **options)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
@pytest.mark.parametrize("name", FILES)
def test_a_byte_order_mark_names_the_encoding(save, name, encoding):
    path = save(name, f"\ufeff{FILES[name]}".encode(encoding))
    assert texts(path) == texts(path, encoding="cp1252") == ["café “thé”"]


@pytest.mark.parametrize(
    ("opening", "encoding", "text"),
    [
        ('<meta charset="windows-1252">', "cp1252", "café"),
        ('<meta charset="iso-8859-1">', "cp1252", "“thé”"),
        ('<meta http-equiv="Content-Type" content="text/html; charset=Shift_JIS">', "sjis", "茶"),
        ('<?xml version="1.0" encoding="koi8-r"?>', "koi8-r", "чай"),
        ('<meta charset="windows-1252">', "utf-8", "café"),
    ],
)
def test_html_names_its_encoding(save, opening, encoding, text):
    path = save("a.html", f"{opening}<p>{text}".encode(encoding))
    assert texts(path) == texts(path.parent) == [text]


@pytest.mark.parametrize(
    ("suffix", "opening"),
    [("txt", ""), ("html", "<p>"), ("csv", "text\n" + "leaf\n" * 30_000)],
    ids=lambda value: value[:4],
)
def test_a_folder_of_mixed_encodings(save, tmp_path, suffix, opening):
    old = save(f"a.{suffix}", f"{opening}café".encode("latin-1"))
    save(f"b.{suffix}", f"{opening}thé")
    documents = read_documents(tmp_path)
    assert {record.id[0] for record in documents} == {"b"}
    [skipped] = documents.skipped
    assert skipped.path == str(old)
    assert "--encoding, such as cp1252" in skipped.reason
    assert set(texts(tmp_path, encoding="cp1252")) - {"leaf"} == {"café", "thé"}


def test_advice_after_a_failed_encoding_works(save):
    path = save("a.txt", b"caf\xe9 \x81")
    with pytest.raises(ReadError, match=r"not cp1252 text; leave --encoding out.*such as latin-1"):
        texts(path, encoding="cp1252")
    assert texts(path, encoding="latin-1") == ["café \x81"]


@pytest.mark.parametrize("suffix", PACKERS)
def test_compressed_files_are_read_whole_or_refused(save, suffix):
    rng = random.Random(0)
    lines = [rng.randbytes(20).hex() for _ in range(6000)]
    halves = ["\n".join(part).encode() + b"\n" for part in (lines[:3000], lines[3000:])]
    packed = b"".join(map(PACKERS[suffix].compress, halves))
    assert texts(save(f"a.txt.{suffix}", packed)) == lines
    for damaged in (packed[:-9], b"leaf and root"):
        with pytest.raises(ReadError, match=f"a.txt.{suffix}: not a readable"):
            texts(save(f"a.txt.{suffix}", damaged))


def test_the_host_s_csv_limit_is_neither_changed_nor_felt(save):
    path = save("a.csv", "id,text\n" + "".join(f"{n},{'leaf ' * 9}\n" for n in range(2000)))
    before = csv.field_size_limit(10)
    try:
        assert [csv.field_size_limit() for _ in read_documents(path)] == [10] * 2000
    finally:
        csv.field_size_limit(before)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
def test_wide_text_without_a_mark_is_not_taken_for_utf8(save, encoding):
    path = save("a.txt", "apple pie".encode(encoding))
    with pytest.raises(ReadError, match=f"--encoding {encoding}"):
        texts(path)
    assert texts(path.parent) == []
    assert texts(path, encoding=encoding) == ["apple pie"]


def test_a_utf8_file_read_in_another_encoding_is_reported(save):
    documents = read_documents(save("a.txt", "café"), encoding="cp1252")
    assert [record.text for record in documents] == ["cafÃ©"]
    assert "valid UTF-8" in documents.chosen[0].choice
