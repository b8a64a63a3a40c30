"""Plain text. A blank line separates paragraphs, and a number starts an item of a list."""

import codecs
import re
from collections.abc import Iterator
from itertools import pairwise

from agent.documents.formats.blocks import Block, Item, Paragraph
from agent.documents.formats.characters import TERMINAL_CODE
from agent.documents.formats.limits import check_length
from agent.documents.formats.numbering import lists
from agent.errors import AgentError
from agent.text.files import COMMON_ENCODINGS, text_in


def read(data: bytes) -> Iterator[Block]:
    check_length(len(source := decode(data)))
    lines = source.split("\n")
    indents = [len(line) - len(line.lstrip()) for line in lines]
    items = {place for each in lists(list(zip(lines, indents, strict=True))) for place in each}
    starts = [place for place, line in enumerate(lines) if place in items or not line.strip()]
    for start, end in pairwise([0, *starts, len(lines)]):
        if text := "\n".join(lines[start:end]).strip():
            yield Item(text, indents[start]) if start in items else Paragraph(text)


def decode(data: bytes) -> str:
    if b"\0" not in data and not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = re.sub(TERMINAL_CODE.encode(), b"", data)  # with these, text is taken for a binary file
    if (text := text_in(data, COMMON_ENCODINGS)) is None:
        raise AgentError("it is not text in a known encoding. Save it as UTF-8.")
    return re.sub(f"{TERMINAL_CODE}|\ufeff", "", text)
