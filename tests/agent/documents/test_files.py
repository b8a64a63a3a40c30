import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.documents import files, formats
from agent.documents.files import read_folder
from agent.documents.formats import decode, limits
from agent.documents.passages import LONGEST, length_of, split
from agent.errors import AgentError
from agent.text.files import decode_text
from tests.support.notes import CHINESE, EXAM, NOTES, encrypted_pdf, pdf, read, word_file

FRENCH = "Le café “Élysée” coûte 3 €.\n\nA informação é naïve – it’s so."
TRADITIONAL = "期末考試在琥珀禮堂舉行，考試時間為三個小時。"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((FRENCH, name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")),
        *(("\n\n".join(CHINESE), name) for name in ("utf-8", "utf-16", "gb18030")),
        (TRADITIONAL, "gb18030"),
        ("Экзамен будет в июне.", "cp1251"),
        (FRENCH, "cp1252"),
        ("A informação", "cp1252"),
        ("Room 12 是考场", "gb18030"),
    ],
)
def test_text_reads_the_same_however_it_was_saved(text, encoding, line_end):
    saved = text.replace("\n", line_end).encode(encoding)
    assert read("NOTES.TXT", saved) == read("notes.md", saved) == [("", part) for part in text.split("\n\n")]


def test_markdown_loses_its_marks_and_keeps_its_headings():
    source = "---\nlayout: x\n---\n# Exams\n\nIn the **Amber**\n[Hall](http://x).\n\n"
    source += "| Day | Room |\n|-|-|\n| Mon | `12` |"
    texts = ["In the Amber Hall.", "Day: Mon; Room: 12."]
    assert read("a.md", source.encode()) == [("Exams", text) for text in texts]


def test_a_pdfs_passages_know_their_page_and_a_broken_word_is_whole():
    data = pdf(["The exami-", "nation is in", "June."], [], [EXAM])
    assert read("a.PDF", data) == [("p. 1", "The examination is in June."), ("p. 3", EXAM)]


def test_a_word_file_gives_its_paragraphs_and_its_tables():
    data = word_file("Exams", [EXAM, "", CHINESE[0]], row=["Monday", "Room 12"])
    assert read("a.docx", data) == [("Exams", text) for text in (EXAM, CHINESE[0], "Monday; Room 12.")]


def packed(size, byte=b"\0"):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", byte * size)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "make", "reason"),
    [
        ("a.txt", bytes, "empty"),
        ("a.md", lambda: b"\n --- \n", "no words"),
        ("a.pdf", lambda: pdf([], []), "scanned"),
        ("a.pdf", encrypted_pdf, "encrypted"),
        ("a.pdf", EXAM.encode, "not a PDF"),
        ("a.docx", lambda: b"\xd0\xcf\x11\xe0" + bytes(500), "encrypted"),
        ("a.docx", lambda: word_file("A", [EXAM])[:-200], "damaged"),
        ("a.docx", lambda: packed(100_000_001), "unpacks"),
        ("a.txt", lambda: bytes(files.LARGEST_FILE_BYTES + 1), "larger than 50 MB"),
        ("a.md", lambda: b"a " * formats.MOST_CHARACTERS, "characters"),
        ("a.txt", lambda: bytes(range(256)), "not text"),
        ("a.txt", lambda: b"notes" + bytes(500), "not text"),
        ("a.xlsx", EXAM.encode, "only text, Markdown, HTML, PDF, DOCX and PPTX"),
        ("a.doc", EXAM.encode, "old format. Save it as DOCX"),
        ("a.ppt", EXAM.encode, "old format. Save it as PPTX"),
        ("a.pptx", lambda: b"\xd0\xcf\x11\xe0" + bytes(500), "encrypted"),
        ("a.pptx", lambda: word_file("A", [EXAM]), "not a PPTX"),
        ("a.pptx", lambda: packed(100_000_001), "unpacks"),
        ("a.pptx", lambda: packed(limits.MOST_TAGS + 1, b"<"), "tags"),
        ("a.html", lambda: b"<p>" * (limits.MOST_TAGS + 1), "tags"),
        ("a.html", lambda: b"<p>" + b"ab" * (formats.MOST_CHARACTERS // 2 + 1), "characters"),
        ("a.html", lambda: b"<div>" * 250 + b"Deep.", "nested"),
        ("a.html", lambda: b"<div>" * 5000 + b"Deep.", "nested"),
        ("a.html", lambda: b"<script>let a</script><nav>Home</nav>", "no words"),
    ],
)
def test_a_bad_file_is_refused_by_name_with_the_reason(name, make, reason):
    with pytest.raises(AgentError, match=f"^{name}: .*{reason}"):
        read(name, make())


def test_a_folders_other_files_still_load(tmp_path):
    (tmp_path / "week 1").mkdir()
    for name, data in {
        "week 1/a.txt": EXAM.encode(),
        "b.pdf": b"",
        ".DS_Store": b"1",
        "~$c.docx": b"1",
    }.items():
        (tmp_path / name).write_bytes(data)
    refusals = []
    assert [passages[0].source for passages in read_folder(tmp_path, refusals.append)] == ["week 1/a.txt"]
    assert refusals == ["b.pdf: it is empty."]


@given(
    st.lists(st.sampled_from(["word", " ", ". ", ", ", "\n", "\n\n", "考试", "。", "x" * 400]), max_size=200)
)
def test_passages_are_short_and_lose_no_letter(pieces):
    def letters(text):
        return [character for character in text if character.isalnum()]

    passages = split("", "", "".join(pieces))
    assert all(length_of(passage.text) <= LONGEST for passage in passages)
    assert letters("".join(passage.text for passage in passages)) == letters("".join(pieces))


def test_a_terminals_colours_are_not_text():
    coloured = "\n\n".join(NOTES).replace("Amber", "\x1b[1;32mAmber\x1b[0m")
    assert read("a.txt", coloured.encode()) == [("", note) for note in NOTES]


def test_a_wrapped_line_of_chinese_gains_no_space():
    assert split("", "", "期末考试\n在礼堂，\n三小时。")[0].text == "期末考试在礼堂，三小时。"


def test_an_accent_is_read_however_late_it_comes():
    text = "Plain words. " * 20_000 + "Élysée"
    assert decode(text.encode()) == decode_text(text.encode(), "notes.json") == text
