"""The text of each kind of file, in sections: (title, text). A blank line separates paragraphs."""

import io
import re
import threading
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing

from agent.errors import AgentError
from agent.text.files import COMMON_ENCODINGS, text_in

Sections = Iterator[tuple[str, str]]

LARGEST_UNPACKED_BYTES = 100_000_000
MOST_PAGES = 5000
MOST_CHARACTERS = 6_000_000  # about 2,000 full pages
_OFFICE_CONTAINER = b"\xd0\xcf\x11\xe0"  # of an encrypted DOCX, and of the older DOC
_pdfium = threading.Lock()  # PDFium is not thread-safe


def check_length(characters: int) -> None:
    if characters > MOST_CHARACTERS:
        raise AgentError(f"it has more than {MOST_CHARACTERS:,} characters. Split it.")


def decode(data: bytes) -> str:
    if (text := text_in(data, COMMON_ENCODINGS)) is None:
        raise AgentError("it is not text in a known encoding. Save it as UTF-8.")
    return text.replace("\ufeff", "")


def _text(data: bytes) -> Sections:
    yield "", decode(data)


def _markdown(data: bytes) -> Sections:
    from markdown_it import MarkdownIt

    source = re.sub(r"\A---\n.*?\n---\n", "", decode(data), flags=re.DOTALL)  # front matter
    check_length(len(source))  # before the parser spends minutes on it
    title, opened, row = "", "", list[str]()
    for token in MarkdownIt().enable("table").parse(source):
        pieces = [c for c in token.children or () if c.type in ("text", "code_inline") or "break" in c.type]
        text = "".join(piece.content or " " * ("break" in piece.type) for piece in pieces)
        match token.type:
            case "inline" if opened == "heading_open":
                title = text
            case "inline" if opened in ("th_open", "td_open"):
                row.append(text)
            case "inline":
                yield title, text
            case "tr_close":
                yield title, _row(row)
                row = []
            case "fence" | "code_block":
                yield title, token.content
            case "html_block":
                yield title, re.sub(r"<[^<>]*>", " ", token.content)
        opened = token.type


def _pdf(data: bytes) -> Sections:
    import pypdfium2

    pages = []
    try:
        with _pdfium, closing(pypdfium2.PdfDocument(data)) as document:
            if len(document) > MOST_PAGES:
                raise AgentError(f"it has more than {MOST_PAGES:,} pages. Split it.")
            for page in document:
                with closing(page), closing(page.get_textpage()) as text:
                    pages.append(re.sub("[\x02\ufffe]", "", text.get_text_range()))  # a line's last hyphen
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise AgentError("it is encrypted. Save a copy without the password.") from None
        raise AgentError("it is damaged, or is not a PDF.") from None
    if not any(page.strip() for page in pages):
        raise AgentError("it has no text, so it is probably scanned. Run OCR on it first.")
    yield from ((f"p. {number}", page) for number, page in enumerate(pages, 1))


def _docx(data: bytes) -> Sections:
    import docx
    from docx.oxml.ns import qn

    if data.startswith(_OFFICE_CONTAINER):
        raise AgentError("it is encrypted, or in Word's old format. Save it as DOCX, without a password.")
    try:
        if (
            sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
            > LARGEST_UNPACKED_BYTES
        ):
            raise AgentError(f"it unpacks to more than {LARGEST_UNPACKED_BYTES // 10**6} MB. Split it.")
        document = docx.Document(io.BytesIO(data))
        headings = {s.style_id for s in document.styles if (s.name or "").startswith(("Heading", "Title"))}
    except AgentError:
        raise
    except Exception:  # zip, XML and package errors share no base class
        raise AgentError("it is damaged, or is not a DOCX file.") from None

    title = ""
    # Read run by run, because python-docx's `text` skips tracked insertions and content controls.
    for block in document.element.body.xpath(".//w:tr | .//w:p[not(ancestor::w:tr or ancestor::w:p)]"):
        paragraphs = ["".join(run.text for run in p.iter(qn("w:r"))) for p in block.iter(qn("w:p"))]
        if block.tag == qn("w:tr"):
            yield title, _row(paragraphs)
        elif block.style in headings:
            title = paragraphs[0]
        else:
            yield title, paragraphs[0]


def _row(cells: list[str]) -> str:
    return "; ".join(cell for cell in cells if cell.strip())


READERS: dict[str, Callable[[bytes], Sections]] = {
    ".txt": _text,
    ".md": _markdown,
    ".markdown": _markdown,
    ".pdf": _pdf,
    ".docx": _docx,
}
