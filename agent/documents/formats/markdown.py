"""Markdown, read as the HTML that it stands for."""

import re
from collections.abc import Iterator
from html import escape

from markdown_it import MarkdownIt

from agent.documents.formats import html
from agent.documents.formats.blocks import Block
from agent.documents.formats.limits import check_length
from agent.documents.formats.text import decode

# Front matter starts with a key, and has only keys, their values and comments. Otherwise `---` is a rule.
_FRONT_MATTER = re.compile(r"\A--- *\n(?:#.*\n)*[a-z_][\w-]*:.*\n(?:(?:[\w-]+:|[ \t#]|- ).*\n|\n)*?--- *\n")
_INLINE_TAG = re.compile(
    r"<!--|</?(a|b|br|code|del|em|font|i|img|kbd|mark|small|span|strong|su[bp]|u)\b", re.I
)


def read(data: bytes) -> Iterator[Block]:
    source = _FRONT_MATTER.sub("", decode(data))
    if source.startswith("---"):  # then the next `---` is a rule too, and does not underline a heading
        source = re.sub(r"\n(?=---+ *\n)", "\n\n", source, count=1)
    check_length(len(source))  # before the parser spends minutes on it
    parser = MarkdownIt().enable("table")
    tokens = parser.parse(source)
    for piece in (child for token in tokens for child in token.children or ()):
        if piece.type == "html_inline" and not _INLINE_TAG.match(piece.content):  # such as List<String>
            piece.content = escape(piece.content)
    return html.blocks(html.parsed("<body>" + parser.renderer.render(tokens, parser.options, {})))
