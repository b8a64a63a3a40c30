import io

import pytest
from pypdf import PdfReader, PdfWriter

from tests.support.notes import read
from tests.support.pdf import laid_out_pdf


def field(x, y, entries, width=100, height=14):
    """Its first line is level with text at `y`."""
    rectangle = f"{x} {853 - y - height} {x + width} {853 - y}"
    return f"/Subtype/Widget/T(at {x} {y})/Rect[{rectangle}]{entries}"


def text(x, y, value, **size):
    return field(x, y, f"/FT/Tx/V({value})", **size)


def box(x, y, is_ticked, flags=0):
    state = "/On" if is_ticked else "/Off"
    return field(x, y, f"/FT/Btn/Ff {flags}/V{state}/AS{state}/AP<</N<</On 4 0 R>>>>", width=12)


def filled(labels, *fields):
    data = laid_out_pdf([(x, y, 10, label) for x, y, label in labels], annotations=fields)
    return " ".join(passage for _, passage in read("a.pdf", data))


@pytest.mark.parametrize(
    ("label", "widget"),
    [
        ("Place:", text(180, 100, "The quarry")),
        ("Place", text(180, 100, "The quarry")),
        ("Place: __________________", text(72, 100, "The quarry")),
        ("Place: ....................................", text(70, 100, "The quarry", width=105)),
        ("Place", text(40, 116, "The quarry")),
        ("Place:", text(180, 100, r"The\rquarry", height=60)),
        ("Place:", field(180, 100, "/FT/Ch/Ff 131072/Opt[[(z)(The zoo)][(q)(The quarry)]]/V(q)")),
    ],
)
def test_a_value_follows_its_label(label, widget):
    assert filled([(40, 100, label)], widget) == "Place: The quarry."


def test_a_field_without_a_label_is_named_by_its_tooltip():
    widget = field(40, 300, "/FT/Tx/V(27)/TU(Pupils)")
    assert filled([(40, 100, "Fill this in.")], widget) == "Fill this in. Pupils: 27."


def test_fields_side_by_side_keep_their_own_labels():
    rows = [("Name", "Ann", "Age", "12"), ("Town", "York", "Class", "7"), ("Bus", "Red", "Seat", "4")]
    labels = [(40 + 100 * x, 100 + 20 * y, row[x] + ":") for y, row in enumerate(rows) for x in (0, 2)]
    values = [text(100 * x - 10, 100 + 20 * y, row[x]) for y, row in enumerate(rows) for x in (1, 3)]
    assert filled(labels, *values) == "Name: Ann. Age: 12. Town: York. Class: 7. Bus: Red. Seat: 4."


def test_a_value_fills_a_gap_in_a_sentence():
    labels = [(40, 100, "I allow"), (180, 100, "to go on the trip.")]
    assert filled(labels, text(75, 100, "Ann")) == "I allow Ann to go on the trip."


def test_fields_in_a_table_follow_its_heads():
    labels = [(40, 100, "Day"), (140, 100, "Room"), (260, 100, "Teacher"), (40, 120, "Monday")]
    values = text(140, 120, "12"), text(260, 120, "Ann")
    assert filled(labels, *values) == "Day: Monday; Room: 12; Teacher: Ann."


@pytest.mark.parametrize("x", [40, 120])
def test_a_check_box_says_whether_it_is_ticked(x):
    labels = [(56, 100, "Lunch"), (56, 120, "Bus")]
    assert filled(labels, box(x, 100, True), box(x, 120, False)) == "Lunch: ticked. Bus: not ticked."


@pytest.mark.parametrize("flags", [0, 1 << 15])
@pytest.mark.parametrize("choice", ["Bus", "Train"])
def test_only_the_ticked_option_follows_a_question(flags, choice):
    labels = [(40, 100, "Transport:"), (116, 100, "Bus"), (176, 100, "Train")]
    boxes = box(100, 100, choice == "Bus", flags), box(160, 100, choice == "Train", flags)
    assert filled(labels, *boxes) == f"Transport: {choice}."


def test_an_empty_field_does_not_take_the_next_ones_value():
    labels = [(40, 100, "Leader:"), (40, 120, "Place:")]
    assert filled(labels, text(180, 100, ""), text(180, 120, "York")) == "Leader: (blank). Place: York."


@pytest.mark.parametrize("flags", ["/F 2", "/Ff 8192"])
def test_hidden_fields_and_passwords_are_not_read(flags):
    assert filled([(40, 100, "Your code")], field(180, 100, f"/FT/Tx/V(1234){flags}")) == "Your code"


def test_values_that_were_printed_onto_a_form_follow_their_labels():
    labels = [(40, 100, "Leader:"), (40, 130, "Place:"), (180, 101, "Nora Quill"), (180, 131, "York")]
    assert filled(labels) == "Leader: Nora Quill. Place: York."


def test_a_page_that_was_copied_out_of_a_form_keeps_its_values():
    form = PdfReader(
        io.BytesIO(laid_out_pdf([(40, 100, 10, "Place:")], annotations=[text(180, 100, "York")]))
    )
    copy = PdfWriter()
    copy.add_page(form.pages[0])
    copy.write(file := io.BytesIO())
    assert read("a.pdf", file.getvalue()) == [("p. 1", "Place: York.")]
