"""Writes a minimal PDF file with text in it."""

from collections.abc import Sequence

Placed = tuple[float, float, float, str]  # from the left, from the top, the size, and the text


def pdf(*pages: list[str], trailer: str = "") -> bytes:
    """Each page is a list of lines."""
    placed = [[(40.0, 53.0 + 11 * row, 9.0, line) for row, line in enumerate(lines)] for lines in pages]
    return laid_out_pdf(*placed, trailer=trailer)


def laid_out_pdf(
    *pages: list[Placed],
    font: str = "",
    to_unicode: str = "",
    trailer: str = "",
    drawing: str = "",
    annotations: Sequence[str] = (),
) -> bytes:
    """`font` has more entries for the font's dictionary, and `to_unicode` is the body of its map.

    Each page also gets the operators in `drawing`, and an annotation for each dictionary's entries.
    """
    marks = " ".join(f"{5 + 2 * len(pages) + number} 0 R" for number in range(len(annotations)))
    form = f"/AcroForm<</Fields[{marks}]>>" * any("/Widget" in entries for entries in annotations)
    kind = "" if "/Subtype" in font else "/Subtype/Type1/BaseFont/Helvetica"
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{form}>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 595 842]>>",
        f"<</Type/Font{kind}{font}{'/ToUnicode 4 0 R' * bool(to_unicode)}>>",
        _stream(to_unicode),
    ]
    for texts in pages:
        page = (
            f"/Parent 2 0 R/Resources<</Font<</F1 3 0 R>>>>/Contents {len(objects) + 2} 0 R/Annots[{marks}]"
        )
        drawn = (
            f"BT /F1 {size} Tf {x} {842 - y} Td <{text.encode().hex()}> Tj ET" for x, y, size, text in texts
        )
        objects += [f"<</Type/Page{page}>>", _stream(" ".join([*drawn, drawing]))]
    objects += [f"<</Type/Annot{entries}>>" for entries in annotations]
    text, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    size = len(objects) + 1
    end = f"trailer\n<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{len(text)}\n%%EOF"
    return f"{text}xref\n0 {size}\n{table}{end}".encode()


def _stream(content: str) -> str:
    return f"<</Length {len(content)}>>\nstream\n{content}\nendstream"
