"""Course notes about an invented college, in each kind of file."""

import io

import docx

from agent.documents.files import read_document
from tests.support.pdf import pdf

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


def read(name, data):
    return [(passage.title, passage.text) for passage in read_document(name, io.BytesIO(data))]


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
