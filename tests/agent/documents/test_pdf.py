import io

import pypdfium2
import pytest
from PIL import Image

from agent.documents.files import read_document
from agent.documents.formats.blocks import Item
from agent.documents.formats.pdf import read as read_blocks
from agent.errors import AgentError
from tests.support.notes import EXAM, read
from tests.support.pdf import laid_out_pdf, pdf

LEFT = [
    "Plants make their own sugar from",
    "light, water and air, and they keep",
    "it in their roots until the spring",
]
RIGHT = [
    "comes and the leaves grow again.",
    "Animals cannot do this, and so they",
    "must eat plants or other animals.",
]


def lines(x, y, texts, size=10):
    return [(x, y + 1.2 * size * row, size, text) for row, text in enumerate(texts)]


def texts(data):
    return [text for _, text in read("a.pdf", data)]


@pytest.mark.parametrize("order", [(0, 1, 2, 3, 4, 5), (0, 3, 1, 4, 2, 5), (3, 4, 5, 0, 1, 2)])
def test_columns_are_read_one_after_the_other_however_they_were_drawn(order):
    body = lines(40, 100, LEFT) + lines(220, 100, RIGHT)
    found = read("a.pdf", laid_out_pdf([(120, 60, 18, "How living things feed"), *(body[n] for n in order)]))
    assert " ".join(text for _, text in found) == " ".join(LEFT + RIGHT)
    assert {title for title, _ in found} == {"How living things feed, p. 1"}


def test_a_sentence_crosses_pages_without_their_headers_numbers_and_footnotes():
    pages = [
        [(40, 30, 10, "Biology 101"), *lines(40, 100, body), (300, 800, 10, f"Page {number} of 2")]
        for number, body in enumerate((LEFT, RIGHT), 1)
    ]
    pages[0].insert(-1, (40, 760, 8, "Some keep it in their stems."))
    assert read("a.pdf", laid_out_pdf(*pages)) == [
        ("", "Biology 101"),
        ("p. 1", " ".join(LEFT + RIGHT[:1])),
        ("p. 1", "Some keep it in their stems."),
        ("p. 2", " ".join(RIGHT[1:])),
    ]


@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        (["Leaves use photo-", "synthesis."], "Leaves use photosynthesis."),
        (["It is out-of-", "scope here."], "It is out-of-scope here."),
        (["It is an out-", "of-scope query."], "It is an out-of-scope query."),
        (["The Fano-", "Shannon code."], "The Fano-Shannon code."),
        (["A prefix-free code is prefix-", "free."], "A prefix-free code is prefix-free."),
    ],
)
def test_a_hyphen_at_a_lines_end_stays_only_in_a_compound(broken, whole):
    assert texts(pdf(broken)) == [whole]
    assert texts(pdf(broken[:1], broken[1:])) == [whole]


@pytest.mark.parametrize("to_unicode", ["", "1 beginbfchar <7e><0000> endbfchar"])
@pytest.mark.parametrize(("name", "word"), [("ff", "Huffman"), ("f_f", "Huffman"), ("g17", "Hu�man")])
def test_a_glyph_without_unicode_is_read_by_its_name_or_else_reported(name, word, to_unicode):
    font = f"/Encoding<</Differences[126/{name}]>>"
    data, told = laid_out_pdf(lines(40, 100, ["David Hu~man."]), font=font, to_unicode=to_unicode), []
    assert [passage.text for passage in read_document("a.pdf", io.BytesIO(data), told.append)] == [
        f"David {word}."
    ]
    assert [message[:22] for message in told] == ["a.pdf (p. 1): some tex"] * ("�" in word)


def test_a_scanned_page_among_others_is_reported():
    Image.new("L", (8, 8)).save(scan := io.BytesIO(), "PDF")
    document, told = pypdfium2.PdfDocument(pdf([EXAM])), []
    document.import_pages(pypdfium2.PdfDocument(scan.getvalue()))
    document.save(file := io.BytesIO())
    assert len(read_document("a.pdf", io.BytesIO(file.getvalue()), told.append)) == 1
    assert told[0].startswith("a.pdf (p. 2): some text could not be read")


def test_radicals_become_their_characters_and_a_power_stays_raised():
    radicals = "3 beginbfchar <41><2f00> <42><2f08> <43><2ed3> endbfchar"
    page = [(40, 100, 10, "ABC 10"), (75, 96, 7, "3")]
    assert texts(laid_out_pdf(page, to_unicode=radicals)) == ["一人长 10³"]


def test_a_tables_cells_follow_their_heads():
    rows = [
        ("Planet", "Moons", "Known for"),
        ("Mars", "2", "Red dust and"),
        ("", "", "thin air"),
        ("Venus", "", "Heat"),
    ]
    page = [
        (40 + 80 * x, 100 + 12 * y, 10, cell)
        for y, row in enumerate(rows)
        for x, cell in enumerate(row)
        if cell
    ]
    assert texts(laid_out_pdf(page + lines(40, 170, [EXAM]))) == [
        "Planet: Mars; Moons: 2; Known for: Red dust and thin air.",
        "Planet: Venus; Known for: Heat.",
        EXAM,
    ]


def test_cells_of_several_lines_under_centred_heads():
    heads = [(40, 100, 10, "Week"), (150, 100, 10, "Topic"), (300, 100, 10, "Reading")]
    first = [
        (40, 130, 10, "1"),
        *lines(90, 124, ["Cells and what they hold", "inside"]),
        (280, 130, 10, "Chapter 2"),
    ]
    second = [(40, 160, 10, "2"), (90, 160, 10, "Energy"), (280, 160, 10, "Chapter 5")]
    assert texts(laid_out_pdf(heads + first + second)) == [
        "Week: 1; Topic: Cells and what they hold inside; Reading: Chapter 2.",
        "Week: 2; Topic: Energy; Reading: Chapter 5.",
    ]


MOVED = [(40, 100, 10, "The exam is on "), (110, 100, 10, "12 May"), (145, 100, 10, "19 May.")]


@pytest.mark.parametrize(
    "strike",
    [
        {"drawing": "110 744.5 32 0.6 re f"},
        {"drawing": "0.5 w 110 745 m 142 745 l S"},
        {"drawing": "q 2 0 0 2 0 0 cm 55 372 16 0.2 re 55 373 16 0.2 re f Q"},
        {"annotations": ["/Subtype/StrikeOut/Rect[110 739 142 751]"]},
        {"annotations": ["/Subtype/StrikeOut/Rect[0 0 595 842]/QuadPoints[110 751 142 751 110 739 142 739]"]},
    ],
)
def test_struck_text_is_left_out(strike):
    assert texts(laid_out_pdf(MOVED, **strike)) == ["The exam is on 19 May."]


@pytest.mark.parametrize(
    "mark",
    [
        pytest.param({"drawing": "110 740.5 32 0.6 re f"}, id="underline"),
        pytest.param({"drawing": "110 750 32 0.6 re f"}, id="overline"),
        pytest.param({"drawing": "110 740 32 11 re f"}, id="highlight"),
        pytest.param({"drawing": "0 745 m 595 745 l S"}, id="grid"),
        pytest.param({"annotations": ["/Subtype/Highlight/Rect[110 739 142 751]"]}, id="annotation"),
    ],
)
def test_other_marks_leave_the_text(mark):
    assert texts(laid_out_pdf(MOVED, **mark)) == ["The exam is on 12 May 19 May."]


@pytest.mark.parametrize("first", [1, 7])
@pytest.mark.parametrize(
    ("footer", "size", "kept"),
    [
        ("{}", 10, []),
        ("- {} -", 16, []),
        ("Biology | Page {}", 8, ["Biology"]),
        ("{} | Biology", 8, ["Biology"]),
    ],
)
def test_two_pages_numbers_are_not_read(first, footer, size, kept):
    bodies = [EXAM, "Bring a pen and a ruler."]
    pages = [
        [(40, 100, 10, body), (300, 800, size, footer.format(n))] for n, body in enumerate(bodies, first)
    ]
    assert texts(laid_out_pdf(*pages)) == kept + bodies


HEBREW = "3 beginbfchar <41><05d0> <42><05d1> <43><05d2> endbfchar"


def test_right_to_left_text_is_marked_and_reported():
    data, told = laid_out_pdf(lines(40, 100, ["The words ABC 3 CAB mean hello."]), to_unicode=HEBREW), []
    assert read_document("a.pdf", io.BytesIO(data), told.append)[0].text == "The words �� mean hello."
    assert told[0].startswith("a.pdf (p. 1): some text could not be read")


def test_a_file_that_is_all_right_to_left_is_refused_for_that():
    with pytest.raises(AgentError, match="right to left"):
        texts(laid_out_pdf(lines(40, 100, ["ABC 31 CAB."]), to_unicode=HEBREW))


@pytest.mark.parametrize("names", ["32/space 46/period 97/a/b/uni0063", "32/a32 46/a46 97/a97/a98/a99"])
def test_a_type_3_font_is_read_by_its_glyphs_names(names):
    font = (
        "/Subtype/Type3/FontMatrix[.001 0 0 .001 0 0]/FontBBox[0 0 500 700]/CharProcs<<>>"
        f"/FirstChar 32/LastChar 99/Widths[{'500 ' * 68}]/Encoding<</Differences[{names}]>>"
    )
    assert texts(laid_out_pdf(lines(40, 100, ["a cab."]), font=font)) == ["a cab."]


def test_a_type_3_font_with_a_scale_of_its_own_keeps_its_lines_together():
    font = (
        "/Subtype/Type3/FontMatrix[1 0 0 1 0 0]/FontBBox[0 0 50 70]/CharProcs<<>>/FirstChar 32/LastChar 99"
        f"/Widths[{'50 ' * 68}]/Encoding<</Differences[32/space 46/period 97/a/b/c]>>"
    )
    page = [(40, 100, 0.1, "a cab a cab"), (40, 112, 0.1, "a cab.")]
    assert texts(laid_out_pdf(page, font=font)) == ["a cab a cab a cab."]


@pytest.mark.parametrize("indent", [51, 70])
def test_a_struck_item_takes_its_number_with_it(indent):
    page = [(40, 100, 10, "a. Mix it"), (40, 112, 10, "b."), (indent, 112, 10, "Add salt")]
    data = laid_out_pdf([*page, (40, 124, 10, "c. Bake it")], drawing=f"{indent} 732.5 37 0.6 re f")
    assert texts(data) == ["a. Mix it; c. Bake it."]


@pytest.mark.parametrize("numbers", [("I.", "II.", "III."), ("A.", "B.", "C."), ("(i)", "(ii)", "(iii)")])
def test_items_keep_their_numbers_when_those_are_aligned_on_the_right(numbers):
    items = [f"{number} {item}" for number, item in zip(numbers, ("Mix", "Bake", "Eat"), strict=True)]
    page = [(60 - 3 * len(numbers[n]), 100 + 12 * n, 10, item) for n, item in enumerate(items)]
    assert texts(laid_out_pdf(page)) == ["; ".join(items) + "."]


def test_a_right_to_left_line_is_reported_and_not_taken_for_a_bullet():
    data, told = laid_out_pdf(lines(40, 100, ["ABC CAB ABC CAB", "means hello."]), to_unicode=HEBREW), []
    read_document("a.pdf", io.BytesIO(data), told.append)
    assert len(told) == 1


def test_a_list_keeps_its_level_on_a_page_with_a_wider_margin():
    data = laid_out_pdf(lines(40, 100, ["1. Mix it.", "2. Bake it."]), lines(70, 100, ["3. Eat it."]))
    assert [block.level for block in read_blocks(data) if isinstance(block, Item)] == [0, 0, 0]


def test_a_formulas_number_does_not_start_a_list():
    assert texts(laid_out_pdf([(500, 100, 10, "(20)"), (40, 112, 10, "x is the mean.")])) == [
        "x is the mean."
    ]
