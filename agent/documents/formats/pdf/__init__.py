"""A PDF file. It has only glyphs and their positions, so its structure is worked out from those."""

from collections.abc import Iterator

from agent.documents.formats.blocks import Block
from agent.documents.formats.characters import HOLE
from agent.documents.formats.pdf.glyph_names import with_named_glyphs
from agent.documents.formats.pdf.paragraphs import blocks
from agent.documents.formats.pdf.spans import read_pages
from agent.errors import AgentError


def read(data: bytes) -> Iterator[Block]:
    pages = read_pages(data)
    has_holes = any(HOLE in span.text for page in pages for span in page)
    if has_holes and (repaired := with_named_glyphs(data)):
        pages = read_pages(repaired)
    if not any(span.text.strip(HOLE + " ") for page in pages for span in page):
        raise AgentError("it has no text, so it is probably scanned. Run OCR on it first.")
    return blocks(pages)
