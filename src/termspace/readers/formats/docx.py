"""The text of a Word document, opened by python-docx."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from zipfile import ZipFile

from termspace._base.extras import needs_extra
from termspace.readers import confined, limits

with needs_extra("docx"):
    from docx import Document
    from docx.oxml import parse_xml
    from lxml.etree import ErrorTypes, SubElement, XMLSyntaxError, strip_elements

_OTHER_PARTS = ("/footnotes", "/endnotes", "/comments", "/header", "/footer")
_SIGNS = {"p": "\n", "br": "\n", "cr": "\n", "tab": "\t", "ptab": "\t", "noBreakHyphen": "-"}
_LEFT_OUT = ("{*}Fallback", "{*}moveFrom", "{*}pPr")  # second copies of text, and tab stops
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def text_of(content: bytes) -> str:
    if content.startswith(_COMPOUND_FILE):
        raise ValueError("it is encrypted, or in the older .doc format")
    with _as_damage():
        unpacked = sum(member.file_size for member in ZipFile(io.BytesIO(content)).infolist())
    limits.check_unpacked(unpacked, len(content), "save it as text if that is meant")
    return confined.run(_all_text, content)


@contextmanager
def _as_damage() -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # the archive, its XML and its structure each fail in their own way
        if isinstance(error, XMLSyntaxError) and error.code == ErrorTypes.ERR_NO_MEMORY:
            raise MemoryError from error
        raise ValueError("it is damaged, a template, or in Strict Open XML") from error


def _all_text(content: bytes) -> str:
    """The library's own `text` would miss tables, text boxes, notes and tracked insertions."""
    with _as_damage():
        body = Document(io.BytesIO(content)).part
        links = (link for link in body.rels.values() if link.reltype.endswith(_OTHER_PARTS))
        others = dict.fromkeys(link.target_part for link in links)
        trees = [body.element, *(parse_xml(part.blob) for part in others)]
    pieces = []
    for tree in trees:
        strip_elements(tree, *_LEFT_OUT)
        for box in list(tree.iter("{*}txbxContent")):  # it stands inside another paragraph
            SubElement(box, "br")
        for element in tree.iter("{*}t", *(f"{{*}}{name}" for name in _SIGNS)):
            pieces.append(_SIGNS.get(element.tag.rpartition("}")[2]) or element.text or "")
    return "".join(pieces).strip()
