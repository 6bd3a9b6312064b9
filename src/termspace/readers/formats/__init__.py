"""One module for each format. A reader of records turns a path and a `Reading` into tables."""

from collections.abc import Iterator
from importlib import import_module

from termspace.readers.source import Reading, suffix
from termspace.readers.table import Table

# Each format's module, which is imported for its first file, and the function in it.
_READERS = {
    "jsonl": ("json_lines", "read"),
    "json": ("json_value", "read"),
    "csv": ("delimited", "read_csv"),
    "tsv": ("delimited", "read_tsv"),
    "xlsx": ("xlsx", "read"),
    "parquet": ("parquet", "read"),
    "trec": ("trec", "read"),
    "lines": ("lines", "read"),
}
PAGE_FORMATS = ("text", "code", "markdown", "html", "pdf", "docx")
FORMATS = (*_READERS, *PAGE_FORMATS, "beir")

_SUFFIXES = {
    "jsonl": ".jsonl .ndjson",
    "json": ".json",
    "csv": ".csv",
    "tsv": ".tsv .tab",
    "xlsx": ".xlsx .xlsm .xlsb .xls .ods",
    "parquet": ".parquet .pq",
    "trec": ".trec .sgml .sgm",
    "text": ".txt .text .rst",
    "markdown": ".md .markdown",
    "html": ".html .htm .xhtml",
    "pdf": ".pdf",
    "docx": ".docx",
    "code": ".py .pyi .pyx .pxd .c .h .cc .cpp .cxx .hpp .cs .java .kt .scala .go .rs .swift .m .js"
    " .mjs .jsx .ts .tsx .vue .css .scss .php .rb .pl .pm .lua .r .jl .hs .ml .ex .erl .clj .el"
    " .dart .zig .f .f90 .sh .bash .zsh .ps1 .bat .sql .tex .org .adoc",
}
# In a folder, any other file is read if it is text. These are not opened: some would pass for it.
_NO_DOCUMENTS = (
    ".png .jpg .jpeg .gif .webp .bmp .ico .tif .tiff .heic .svg .ps .eps .ttf .otf .woff .woff2"
    " .mp3 .wav .flac .ogg .m4a .mp4 .mov .avi .mkv .webm .zip .tar .tgz .7z .rar .jar .whl .iso"
    " .pyc .o .a .so .dll .dylib .exe .class .wasm .map .lock .npy .npz .pkl .db .sqlite"
    " .doc .rtf .ppt .pptx .odt .odp .epub .pem .key .crt .p12 .gpg"
)
_NO_DOCUMENT_SUFFIXES = frozenset(_NO_DOCUMENTS.split())
_BY_SUFFIX = {ending: name for name, endings in _SUFFIXES.items() for ending in endings.split()}


def read_records(path: str, format: str, reading: Reading) -> Iterator[Table]:
    module, function = _READERS[format]
    yield from getattr(import_module(f"{__name__}.{module}"), function)(path, reading)


def format_of(path: str) -> str | None:
    return _BY_SUFFIX.get(suffix(path))


def is_no_document(path: str) -> bool:
    return suffix(path) in _NO_DOCUMENT_SUFFIXES
