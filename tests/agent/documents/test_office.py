import io

import docx
import pptx
import pytest
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from agent.documents.formats import limits
from agent.errors import AgentError
from tests.support.notes import EXAM, read

ROWS = [("Day", "Room", "Tutor"), ("Monday", "12", "Ada")]
ROW = "Day: Monday; Room: 12; Tutor: Ada."
BOX = (0, 0, 100, 100)


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def fill(table):
    for y, row in enumerate(ROWS):
        for x, text in enumerate(row):
            table.cell(y, x).text = text


def test_word_keeps_nested_headings_lists_and_column_heads():
    document = docx.Document()
    document.add_heading("Physics", 1)
    document.add_heading("Exam", 2)
    document.add_paragraph("Bring:")
    for item in ("a pen", "a ruler"):
        document.add_paragraph(item, "List Bullet")
    fill(document.add_table(2, 3))
    assert read("a.docx", saved(document)) == [
        ("Physics › Exam", text) for text in ("Bring: a pen; a ruler.", ROW)
    ]


def test_word_keeps_superscripts_equations_and_footnotes():
    def math(text):
        return f"<m:r><m:t>{text}</m:t></m:r>"

    document = docx.Document()
    paragraph = document.add_paragraph("A litre is 10")
    paragraph.add_run("3").font.superscript = True
    paragraph.add_run(" ml, and ")
    square = f"<m:sSup><m:e>{math('v')}</m:e><m:sup>{math(2)}</m:sup></m:sSup>"
    fraction = f"<m:f><m:num>{math('m')}{square}</m:num><m:den>{math(2)}</m:den></m:f>"
    paragraph._p.append(parse_xml(f"<m:oMath {nsdecls('m')}>{math('E=')}{fraction}</m:oMath>"))
    paragraph._p.append(parse_xml(f'<w:r {nsdecls("w")}><w:footnoteReference w:id="2"/></w:r>'))
    note = f'<w:footnote w:id="2"><w:p><w:r><w:t>{EXAM}</w:t></w:r></w:p></w:footnote>'
    notes = f"<w:footnotes {nsdecls('w')}>{note}</w:footnotes>".encode()
    part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes, document.part.package)
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    assert read("a.docx", saved(document)) == [("", "A litre is 10³ ml, and E=(mv²)/2"), ("", EXAM)]


def test_slides_give_their_lists_groups_tables_and_notes():
    deck = pptx.Presentation()
    first, second = (deck.slides.add_slide(deck.slide_layouts[layout]) for layout in (1, 6))
    first.shapes.title.text = "Exams"
    first.placeholders[1].text = "Bring\na pen\na ruler"
    for paragraph in first.placeholders[1].text_frame.paragraphs[1:]:
        paragraph.level = 1
    first.notes_slide.notes_text_frame.text = "Mention the resit."
    second.shapes.add_group_shape().shapes.add_group_shape().shapes.add_textbox(0, 50, 9, 9).text = EXAM
    second.shapes.add_textbox(*BOX).text = "Rooms"
    fill(second.shapes.add_table(2, 3, 0, 90, 100, 100).table)
    assert read("a.pptx", saved(deck)) == [
        ("Exams, slide 1", "Bring: a pen; a ruler."),
        ("Exams, notes of slide 1", "Mention the resit."),
        ("Rooms, slide 2", EXAM),
        ("Rooms, slide 2", ROW),
    ]


def test_slides_that_are_too_many_or_nested_too_deeply_are_refused(monkeypatch):
    deck = pptx.Presentation()
    group = deck.slides.add_slide(deck.slide_layouts[6]).shapes._spTree
    monkeypatch.setattr(limits, "MOST_PAGES", 0)
    with pytest.raises(AgentError, match=r"^a\.pptx: .*slides"):
        read("a.pptx", saved(deck))
    monkeypatch.undo()
    for _ in range(300):
        group = group.add_grpSp()
    with pytest.raises(AgentError, match=r"^a\.pptx: .*nested"):
        read("a.pptx", saved(deck))
