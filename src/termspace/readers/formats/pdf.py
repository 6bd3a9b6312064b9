"""The text of a PDF, read by PDFium, which is built without JavaScript."""

from contextlib import closing

from termspace._base.extras import needs_extra
from termspace.readers import confined, limits

with needs_extra("pdf"):
    from pypdfium2 import PdfDocument, PdfiumError

# PDFium writes U+0002 for a hyphen that breaks a word over two lines.
_TIDIED = str.maketrans({"\x02": None, "\r": None, "\f": " "})


def text_of(content: bytes) -> str:
    """The pages, with a form feed between each two."""
    text = confined.run(_pages, content)
    limits.check_record(len(text), "the text")
    return text


def _pages(content: bytes) -> str:
    texts = []
    try:
        with closing(PdfDocument(content)) as document:
            for page in document:
                with closing(page):
                    texts.append(page.get_textpage().get_text_bounded().translate(_TIDIED))
    except PdfiumError as error:
        is_locked = "password" in str(error) or "security" in str(error)
        raise ValueError("it is encrypted" if is_locked else "it is damaged") from error
    return "\f".join(texts)
