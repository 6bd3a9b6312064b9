"""Small PDF and Word files for tests."""

import io
import zlib

import docx


def pdf(*pages, trailer="", padding=0):
    """A PDF with one line of text on each page, after `padding` megabytes of packed spaces."""
    kids = " ".join(f"{4 + 2 * at} 0 R" for at in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for text in pages:
        drawing = f"BT /F 12 Tf 20 700 Td ({text}) Tj ET"
        objects.append(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>"
        )
        filters = "/Filter[/ASCIIHexDecode/FlateDecode]" * bool(padding)
        if padding:
            drawing = _padded(drawing, padding).hex()
        objects.append(f"<</Length {len(drawing)}{filters}>>\nstream\n{drawing}\nendstream")
    content, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        table += f"{len(content):010} 00000 n \n"
        content += f"{number} 0 obj\n{each}\nendobj\n"
    ending = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{len(content)}"
    return f"{content}{table}{ending}\n%%EOF\n".encode("cp1252")


def _padded(drawing, megabytes):
    """After a full flush a packed block stands alone, so it can be repeated."""
    packer = zlib.compressobj()
    start, block = (
        packer.compress(text) + packer.flush(zlib.Z_FULL_FLUSH) for text in (b" ", b" " * 10**6)
    )
    return start + block * megabytes + packer.compress(drawing.encode()) + packer.flush()


def locked_pdf():
    keys = f"/O<{'1' * 64}>/U<{'2' * 64}>"
    return pdf("secret", trailer=f"/Encrypt<</Filter/Standard/V 1/R 2/P -4{keys}>>/ID[<01><01>]")


def word(*paragraphs, change=lambda document: None):
    document, file = docx.Document(), io.BytesIO()
    for text in paragraphs:
        document.add_paragraph(text)
    change(document)
    document.save(file)
    return file.getvalue()
