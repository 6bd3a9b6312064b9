"""The text of a PDF, read by PDFium, which is built without JavaScript."""

import threading
from contextlib import closing

from termspace._base.extras import needs_extra
from termspace.readers import limits

_ONE_AT_A_TIME = threading.Lock()  # PDFium is not safe in threads, even on different files
# PDFium writes U+0002 for a hyphen that breaks a word over two lines.
_TIDIED = str.maketrans({"\x02": None, "\r": None, "\f": " "})


def text_of(content: bytes) -> str:
    """The pages, with a form feed between each two."""
    with needs_extra("pdf"):
        from pypdfium2 import PdfDocument, PdfiumError
    texts, size = [], 0
    try:
        with _ONE_AT_A_TIME, closing(PdfDocument(content)) as document:
            for page in document:
                with closing(page):
                    texts.append(page.get_textpage().get_text_bounded().translate(_TIDIED))
                limits.check_record(size := size + len(texts[-1]), "the text")
    except PdfiumError as error:
        is_locked = "password" in str(error) or "security" in str(error)
        raise ValueError("it is encrypted" if is_locked else "it is damaged") from error
    return "\f".join(texts)
