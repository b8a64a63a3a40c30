"""HTML and Markdown, and what all formats share: headings, lists and tables."""

import io

import numpy as np
import pytest

from agent.documents.files import read_document
from agent.documents.index import Index
from agent.documents.passages import LONGEST
from agent.errors import AgentError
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


@pytest.mark.parametrize(
    ("sheet", "old"),
    [
        *(("", f"<{tag}>12</{tag}>") for tag in ("s", "del", "strike")),
        ("", "<span style='TEXT-DECORATION: red line-through'>12</span>"),
        ("", "<span style='visibility:hidden'>12</span>"),
        (".new, span.old { text-decoration-line: line-through }", "<span class='big old'>12</span>"),
        ("p > #old b { text-decoration: line-through }", "<i id=old><b>12</b></i>"),
        ("a:::bad { display: none } .old { display: none !important }", "<span class=old>12</span>"),
    ],
)
@pytest.mark.parametrize("name", ["a.html", "a.md"])
def test_what_is_struck_out_or_hidden_is_left_out(sheet, old, name):
    assert texts(f"<style>{sheet}</style>\n\n<p>Room {old} 31.</p>", name) == ["Room 31."]


@pytest.mark.parametrize(
    "head",
    [
        "<style>.tab { display: none } .tab.open { display: block }</style>",
        "<style>.tab { display: none }</style><script>show('.tab')</script>",
        "<style>@media print { .tab { display: none } }</style>",
        "<style>.tab::before { display: none }</style>",
        "<style>.tab { text-decoration: none } p { text-decoration: line-through }</style>",
    ],
)
def test_what_a_reader_can_see_or_open_is_read(head):
    assert texts(f"{head}<p class=tab>{EXAM}") == [EXAM]


@pytest.mark.parametrize(
    ("name", "old"), [("a.md", "~~12~~"), ("a.md", "<s>12</s>"), ("a.txt", "1\u03362\u0336")]
)
def test_notes_lose_what_is_struck_out(name, old):
    assert texts(f"Room {old} 31.", name) == ["Room 31."]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.md", "Staining:\n\n1. Flood it.\n1.\xa0Add iodine.\n1. Rinse it."),
        ("a.txt", "Staining\n1) Flood it.\n2) Add\n   iodine.\n\n3) Rinse it."),
        ("a.html", "Staining:<ol><li><p>Flood it.<li hidden>Wait.<li>Add iodine.<li>Rinse it.<li><s>Dry it."),
    ],
)
def test_each_step_has_its_number_and_the_last_says_so(name, source):
    steps = ["(1) Flood it.", "(2) Add iodine.", "(3, the last) Rinse it."]
    assert texts(source, name) == [f"Staining: {step}" for step in steps]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<ol start=5><li>tea<li><s>jam</s><li>figs", "(5) tea; (7, the last) figs."),
        ("<ol type=I><li>tea<li value=9>figs", "I. tea; IX. figs."),
        ("<ol style='list-style-type: lower-alpha'><li>tea<li>figs", "a. tea; b. figs."),
        ("<ol reversed><li>tea<li>figs", "2. tea; 1. figs."),
        ("<ol><li>加水<li>加热", "(1) 加水; (2，最后一项) 加热。"),
    ],
)
def test_a_list_is_numbered_as_a_browser_shows_it(source, expected):
    assert texts(source) == [expected]


def test_a_list_inside_a_list_has_its_own_last_item():
    assert texts("1. Mix:\n   1. Stir.\n   2. Shake.\n2. Heat.\n3. Pour.", "a.md") == [
        *("(1) Mix: (1) Stir.", "(1) Mix: (2, the last) Shake."),
        *("(2) Heat.", "(3, the last) Pour."),
    ]


@pytest.mark.parametrize(
    "middle",
    [
        "".join(f"{'  ' * depth}- deeper\n" for depth in range(30)),
        "> " * 30 + "quoted",
        *(
            f"{start} is never closed"
            for start in ("<!--", "<style>", "<SCRIPT>", "<title>", "<?php", "<nav>")
        ),
        "<div>\n<!-- inside a block",
        "<style> ends with `</style>`",
    ],
)
def test_markdown_is_read_to_its_end(middle):
    assert (
        texts(f"Start.\n\n{middle}\n\n{EXAM}\n\n<!-- A comment\n\nof two paragraphs -->", "a.md")[-1] == EXAM
    )


def test_markdown_that_is_too_deep_to_read_is_refused():
    with pytest.raises(AgentError, match="nested"):
        texts("> " * 500 + EXAM, "a.md")


def test_code_in_markdown_keeps_its_unclosed_tags():
    assert texts("Type `<!--` or `<style>`.", "a.md") == ["Type <!-- or <style>."]


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_short_note_full_of_terminal_codes_is_read(name, encoding):
    note = "\x1b]0;bash\x07\x1b[1;32mAll\x1b(B\x1b[m tests \x1b[38:5:2mpass\x1b[0m.\x1b[K"
    assert read(name, note.encode(encoding)) == [("", "All tests pass.")]


def test_a_long_list_of_lists_has_one_last_item():
    found = texts("1. Mix:\n   1. Stir.\n   2. Shake.\n" * 15, "a.md")
    assert {text.partition(" Mix")[0] for text in found} == {
        *(f"({n})" for n in range(1, 15)),
        "(15, the last)",
    }


def test_a_list_in_a_cell_keeps_its_numbers():
    assert texts("<table><tr><td>Bring<td><ol><li>tea<li>figs</ol>") == ["Bring; (1) tea (2) figs."]


def test_a_section_is_found_by_its_number():
    source = "".join(f"# {number} Essays\nThey are due in June.\n" for number in ("1.2", "2.1", "1.1"))
    index = Index(read_document("a.md", io.BytesIO(source.encode())), np.zeros((3, 2), np.float32))
    (found,) = index.search("When are the essays of section 2.1 due?", np.zeros(2, np.float32), 1)
    assert found.passage.title == "2.1 Essays"
