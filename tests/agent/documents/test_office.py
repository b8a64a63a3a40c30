import io
import re
import zipfile

import docx
import pptx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from agent.documents.formats import limits
from agent.errors import AgentError
from tests.support.notes import EXAM, read, word_file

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


def word(xml):
    return parse_xml(re.sub(r"^<[\w:]+", rf"\g<0> {nsdecls('w')}", xml))


def test_word_leaves_out_what_is_struck_out_hidden_or_deleted():
    document = docx.Document()
    document.styles.add_style("Old words", WD_STYLE_TYPE.CHARACTER).font.strike = True
    document.styles.add_style("Old", WD_STYLE_TYPE.PARAGRAPH).font.strike = True
    document.styles.add_style("Older", WD_STYLE_TYPE.PARAGRAPH).base_style = document.styles["Old"]
    paragraph = document.add_paragraph("Room ")
    for mark in ("strike", "double_strike", "hidden"):
        setattr(paragraph.add_run("12").font, mark, True)
    paragraph.add_run("13", "Old words")
    paragraph._p.append(word("<w:del><w:r><w:delText>14</w:delText></w:r></w:del>"))
    paragraph._p.append(word("<w:ins><w:r><w:t>31.</w:t></w:r></w:ins>"))
    document.add_paragraph("It is in May.", "Older").add_run(EXAM).font.strike = False
    assert read("a.docx", saved(document)) == [("", "Room 31."), ("", EXAM)]


def test_word_counts_its_headings_and_lists():
    document = docx.Document()
    forms = [("decimal", "%1"), ("decimal", "%1.%2"), ("lowerLetter", "(%3)")]
    levels = "".join(
        f'<w:lvl w:ilvl="{level}"><w:start w:val="1"/><w:numFmt w:val="{kind}"/>'
        f'<w:pStyle w:val="Heading{level + 1}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for level, (kind, text) in enumerate(forms)
    )
    numbering = document.part.numbering_part.element
    numbering.insert(0, word(f'<w:abstractNum w:abstractNumId="70">{levels}</w:abstractNum>'))
    headings, again = numbering.add_num(70), numbering.add_num(7)  # 7 is that of "List Number"
    again.add_lvlOverride(0).add_startOverride(1)
    for level in (1, 2, 3):
        style = document.styles[f"Heading {level}"].element
        style.pPr.get_or_add_numPr().get_or_add_numId().val = headings.numId
    for level, text in [(1, "Work"), (2, "Essays"), (1, "Exams"), (2, "Entry"), (3, "Fees")]:
        document.add_heading(text, level)
    for text in ("Pay.", "Sign.", "Sit.", "Leave."):
        paragraph = document.add_paragraph(text, "List Number")
        if text == "Sit.":
            paragraph._p.pPr.get_or_add_numPr().get_or_add_numId().val = again.numId
    steps = ("(1) Pay.", "(2, the last) Sign.", "(1) Sit.", "(2, the last) Leave.")
    assert read("a.docx", saved(document)) == [
        ("1 Work", "1.1 Essays"),
        *(("2 Exams › 2.1 Entry › (a) Fees", step) for step in steps),
    ]


def deck_of(*texts):
    deck = pptx.Presentation()
    for text in texts:
        deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1].text = text
    return deck


def test_slides_leave_out_what_is_hidden_or_struck_out():
    deck = deck_of("It is in May.", "The exam is in room ")
    hidden, shown = deck.slides
    hidden.element.set("show", "0")
    hidden.notes_slide.notes_text_frame.text = "Say May."
    for text, strike in [("12", "sngStrike"), ("31.", "noStrike")]:
        run = shown.placeholders[1].text_frame.paragraphs[0].add_run()
        run.text = text
        run.font._element.set("strike", strike)
    box = shown.shapes.add_textbox(*BOX)
    box.text = "It was in room 8."
    struck = f'<a:lvl1pPr {nsdecls("a")}><a:defRPr strike="sngStrike"/></a:lvl1pPr>'
    box.element.xpath(".//a:lstStyle")[0].append(parse_xml(struck))
    group = shown.shapes.add_group_shape()
    group.shapes.add_textbox(*BOX).text = "It was in room 9."
    group.element.xpath(".//p:cNvPr")[0].set("hidden", "1")
    assert read("a.pptx", saved(deck)) == [("slide 2", "The exam is in room 31.")]


@pytest.mark.parametrize("is_inherited", [False, True])
def test_slides_count_their_lists(is_inherited):
    deck = deck_of("Pay.\nSign.")
    bullet = f'<a:buAutoNum {nsdecls("a")} type="arabicPeriod" startAt="3"/>'
    if is_inherited:
        styles = deck.slide_layouts[1].placeholders[1].element.xpath(".//a:lstStyle")[0]
        styles.append(parse_xml(f"<a:lvl1pPr {nsdecls('a')}>{bullet}</a:lvl1pPr>"))
    else:
        for paragraph in deck.slides[0].placeholders[1].text_frame.paragraphs:
            paragraph._p.get_or_add_pPr().append(parse_xml(bullet))
    assert read("a.pptx", saved(deck)) == [("slide 1", "(3) Pay."), ("slide 1", "(4, the last) Sign.")]


def link_to(target):
    link = f'<Relationship Id="x" Type="{RELATIONSHIP_TYPE.IMAGE}" Target="{target}"/>'
    return "(?=</Relationships>)", link


STRICT = (
    r"http://schemas.openxmlformats.org/(\w+ml|officeDocument)/2006/",
    r"http://purl.oclc.org/ooxml/\1/",
)


@pytest.mark.parametrize("change", [STRICT, link_to("../NULL"), link_to("#_Toc1")])
@pytest.mark.parametrize("name", ["a.docx", "a.pptx"])
def test_a_strict_file_or_one_with_a_link_to_nowhere_is_read(name, change):
    data = word_file("Exams", [EXAM]) if name == "a.docx" else saved(deck_of(EXAM))
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        for part in old.namelist():
            new.writestr(part, re.sub(*(each.encode() for each in change), old.read(part)))
    assert [text for _, text in read(name, file.getvalue())] == [EXAM]
