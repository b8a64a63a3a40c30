"""HTML and Markdown, and what all formats share: headings, lists and tables."""

import io

import numpy as np
import pytest

from agent.documents.files import read_document
from agent.documents.index import Index
from agent.documents.passages import LONGEST
from tests.support.notes import CHINESE, EXAM, read


def texts(source, name="a.html"):
    return [text for _, text in read(name, source.encode())]


@pytest.mark.parametrize("around", ["{}", "<main>{}</main>", "<form><div class='page'>{}</div></form>"])
def test_a_page_is_read_without_its_menus_and_scripts(around):
    content = f"<h1>Exams<a class='headerlink'>¶</a></h1><script>let a = '<p>'</script><p hidden>Old<p>{EXAM}"
    page = "<title>College</title><header>Log in</header><nav>Home</nav><div class='menu'>News</div>"
    page += (
        "<ul>" + "<li><a href='a.html'>Week</a>" * 3 + "</ul>" + around.format(content) + "<footer>Contact"
    )
    assert read("a.html", page.encode()) == [("Exams", EXAM)]


@pytest.mark.parametrize(
    ("declared", "saved", "text"),
    [("gb2312", "gbk", "考试"), ("latin1", "cp1252", "3 €"), ("iso-8859-2", "iso8859_2", "Łódź"),
     ("gb2312", "utf-8", CHINESE[0]), ("utf-8", "utf-16", "Élysée"), ("zip", "utf-8", "Élysée")],
)  # fmt: skip
def test_a_page_is_read_in_its_declared_charset_unless_it_was_saved_again(declared, saved, text):
    assert read("a.htm", f'<meta charset="{declared}"><p>{text}'.encode(saved)) == [("", text)]


def test_raised_and_lowered_text_keeps_its_meaning():
    page = "10<sup>-3</sup> g of CO<sub>2</sub><sup><a href='#n'>1</a></sup> on the 2<sup>nd</sup>, "
    page += "e<sup>kt</sup>, <math><mfrac><mi>a</mi><msup><mi>b</mi><mn>2</mn></msup></mfrac></math>"
    assert texts(page) == ["10⁻³ g of CO₂ on the 2nd, e^(kt), a/(b²)"]


def test_merged_cells_and_heads_reach_each_row():
    page = "<table><tr><th rowspan=2>Day<th colspan=2>Exam<tr><th>room<th>time"
    page += "<tr><td rowspan=2>Mon<td>12<td>9:00<tr><td>14<td>11:00</table>"
    assert texts(page) == [
        "Day: Mon; Exam room: 12; Exam time: 9:00.",
        "Day: Mon; Exam room: 14; Exam time: 11:00.",
    ]


def test_a_boxs_heading_ends_with_the_box():
    page = b"<h2>Exams</h2><div class='callout'><h2>Tip</h2><p>Sleep.</div><p>In June."
    assert read("a.html", page) == [("Exams › Tip", "Sleep."), ("Exams", "In June.")]


def test_a_table_of_names_and_values_gets_no_heads():
    assert texts("<table><tr><td>Tutor<td>Ada<tr><td>Office<td>Attic") == ["Tutor; Ada.", "Office; Attic."]


def test_items_and_short_code_follow_their_lead_in():
    source = "# Trip\n\n- boots\n- a map\n\nBring:\n\n- food\n  - tea\n  - bread\n- a coat"
    source += "\n\nSign up:\n\n    trip join"
    assert texts(source, "a.md") == [
        "Trip: boots; a map.",
        "Bring: food: tea; bread. a coat.",
        "Sign up: trip join",
    ]
    long = texts("Bring:\n\n" + "- one more thing\n" * 50, "a.md")
    assert all(text.startswith("Bring: one") and len(text) <= LONGEST for text in long)
    assert "".join(long).count("thing") == 50


@pytest.mark.parametrize("first", ["The exam is in June.", "Note: it is in June.", "# Exams\n\nIn June."])
def test_markdown_that_opens_with_a_rule_keeps_its_first_section(first):
    assert "June" in str(read("a.md", f"---\n{first}\n\n---\n\nBring a pen.".encode()))


def test_markdown_keeps_angle_brackets_that_are_not_its_markup():
    assert texts("A List<String> or <title> of 10<sup>3</sup>.", "a.md") == [
        "A List<String> or <title> of 10³."
    ]


def test_the_same_sentence_is_found_under_each_of_its_nested_headings():
    source = "".join(f"# {name}\n## Exam\nIt is in June.\n" for name in ("Physics", "Latin", "Physics"))
    index = Index(read_document("a.md", io.BytesIO(source.encode())), np.zeros((3, 2), np.float32))
    found = index.search("When is the Latin exam?", np.zeros(2, np.float32), 3)
    assert [each.passage.title for each in found] == ["Latin › Exam", "Physics › Exam"]
