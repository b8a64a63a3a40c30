"""Opens a PDF with PDFium, and reads each page as it is shown: with a form's values, without struck text."""

import threading
from contextlib import closing

import pypdfium2
from pypdfium2 import raw

from agent.documents.formats.characters import HOLE
from agent.documents.formats.limits import check_length, check_pages
from agent.documents.formats.pdf.annotations import Field, opened_form, read_fields
from agent.documents.formats.pdf.forms import MOST_FIELDS, with_values, without_blanks
from agent.documents.formats.pdf.glyphs import Glyph, read_glyphs
from agent.documents.formats.pdf.spans import Span, spans_of
from agent.documents.formats.pdf.strikes import erase_struck, without_struck_items
from agent.errors import AgentError

UNREAD = Span(HOLE, 0, 0, 0, 0)  # stands for what cannot be read of a page, such as a scan
_pdfium = threading.Lock()  # PDFium is not thread-safe


def read_pages(data: bytes) -> list[list[Span]]:
    """Spans are in the order in which they are drawn."""
    try:
        with _pdfium, closing(pypdfium2.PdfDocument(data)) as document, opened_form(document) as form:
            check_pages(len(document))
            pages, characters = [], 0
            for page in document:
                with closing(page), closing(page.get_textpage()) as text:
                    check_length(characters := characters + text.count_chars())
                    pages.append(_spans(page, read_glyphs(text), read_fields(page, form)))
            return pages
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise AgentError("it is encrypted. Save a copy without the password.") from None
        raise AgentError("it is damaged, or is not a PDF.") from None


def _spans(page: pypdfium2.PdfPage, glyphs: list[Glyph], fields: list[Field]) -> list[Span]:
    erase_struck(glyphs, page)
    if len(fields) > MOST_FIELDS:
        return [UNREAD, *_spans(page, glyphs, [])]
    spans = with_values(without_struck_items(spans_of(without_blanks(glyphs, fields))), fields)
    is_scanned = not glyphs and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    return [UNREAD, *spans] if is_scanned else spans
