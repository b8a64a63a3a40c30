"""Plain text. A blank line separates paragraphs."""

from collections.abc import Iterator

from agent.documents.formats.blocks import Block, Paragraph
from agent.errors import AgentError
from agent.text.files import COMMON_ENCODINGS, text_in


def read(data: bytes) -> Iterator[Block]:
    yield Paragraph(decode(data))


def decode(data: bytes) -> str:
    if (text := text_in(data, COMMON_ENCODINGS)) is None:
        raise AgentError("it is not text in a known encoding. Save it as UTF-8.")
    return text.replace("\ufeff", "")
