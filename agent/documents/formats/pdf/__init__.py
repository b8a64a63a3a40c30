"""A PDF file. It has only glyphs and their positions, so its structure is worked out from those."""

from collections.abc import Iterator

from agent.documents.formats.blocks import Block
from agent.documents.formats.characters import HOLE
from agent.documents.formats.pdf.glyph_names import with_named_glyphs
from agent.documents.formats.pdf.pages import UNREAD, read_pages
from agent.documents.formats.pdf.paragraphs import blocks
from agent.errors import AgentError


def read(data: bytes) -> Iterator[Block]:
    pages = read_pages(data)
    has_holes = any(HOLE in span.text for page in pages for span in page)
    if has_holes and (repaired := with_named_glyphs(data)):
        pages = read_pages(repaired)
    texts = [span.text for page in pages for span in page if span != UNREAD]
    if not texts:
        raise AgentError("it has no text, so it is probably scanned. Run OCR on it first.")
    if has_holes and not any(map(str.isalpha, "".join(texts))):
        raise AgentError(
            "its text runs from right to left, or its fonts do not name their letters. "
            "Add it as a Word or text file."
        )
    return blocks(pages)
