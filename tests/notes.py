"""Course notes about an invented college, in each kind of file."""

import io

import docx

EXAM = "The final exam is held in the Amber Hall. It lasts three hours."
NOTES = [
    EXAM,
    "Lectures take place in the north wing, whose doors lock at six.",
    "The laboratory report is due on 14 March, and counts for a fifth of the mark.",
    "The library stays open all night during the exam weeks.",
    "Students may borrow a calculator from the porter.",
    "The field trip goes to the salt marshes, by coach.",
]
CHINESE = [
    "期末考试在琥珀礼堂举行，考试时间为三个小时。",
    "图书馆在考试周通宵开放。",
    "实验报告三月十四日截止。",
]
QUESTION = "Where is the final exam held?"


def pdf(*pages, trailer=""):
    """Each page is a list of lines."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 595 842]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for lines in pages:
        stream = (
            "BT /F1 9 Tf 11 TL 40 800 Td " + " ".join(f"<{line.encode().hex()}> '" for line in lines) + " ET"
        )
        page = f"<</Type/Page/Parent 2 0 R/Resources<</Font<</F1 3 0 R>>>>/Contents {len(objects) + 2} 0 R>>"
        objects += [page, f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream"]
    text, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    size = len(objects) + 1
    end = f"trailer\n<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{len(text)}\n%%EOF"
    return f"{text}xref\n0 {size}\n{table}{end}".encode()


def encrypted_pdf():
    key = f"<{'ab' * 32}>"
    return pdf([EXAM], trailer=f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O{key}/U{key}>>")


def word_file(heading, paragraphs, row=()):
    document, file = docx.Document(), io.BytesIO()
    document.add_heading(heading)
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    for cell, text in zip(document.add_table(1, len(row)).rows[0].cells if row else (), row, strict=True):
        cell.text = text
    document.save(file)
    return file.getvalue()
