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
    r"<!--|</?(a|b|br|code|del|em|font|i|img|kbd|mark|ins|s|small|span|strike|strong|su[bp]|u)\b", re.I
)
# Each of these hides all that follows it until it is closed.
_HIDING = "annotation|button|del|dialog|head|iframe|menu|nav|noembed|noframes|noscript|plaintext|pre|s|script"
_HIDING += "|select|strike|style|svg|template|textarea|title|xmp"
_ENDS = {"<!--": "-->", "<?": "?>", "<![cdata[": "]]>"}
_MARK = re.compile(
    rf"<!--|<\?|<!\[CDATA\[|(?:-->|\?>|]]>|</(?:{_HIDING})\s*>)(?!`)|<(?:{_HIDING})(?=[\s>]|/>)", re.I
)
_PLAIN_BRACKET = "\ufdd0"  # stands for a "<" that is only text. Unicode keeps it for a program's own use
DEEPEST = 200  # the parser stops in silence at this depth, but the HTML that it gives is then refused


def read(data: bytes) -> Iterator[Block]:
    source = _FRONT_MATTER.sub("", decode(data)).replace("\xa0", " ")  # pasted text has "1.\xa0" for "1. "
    if source.startswith("---"):  # then the next `---` is a rule too, and does not underline a heading
        source = re.sub(r"\n(?=---+ *\n)", "\n\n", source, count=1)
    check_length(len(source))  # before the parser spends minutes on it
    parser = MarkdownIt(options_update={"maxNesting": DEEPEST}).enable(["table", "strikethrough"])
    tokens = parser.parse(_without_unclosed(source))
    for piece in (child for token in tokens for child in token.children or ()):
        if piece.type == "html_inline" and not _INLINE_TAG.match(piece.content):  # such as List<String>
            piece.content = escape(piece.content)
    page = parser.renderer.render(tokens, parser.options, {}).replace(_PLAIN_BRACKET, "&lt;")
    return html.blocks(html.parsed("<body>" + page))


def _without_unclosed(source: str) -> str:
    """A comment or a tag such as <style> is only text, unless it is closed before the next of its kind."""
    characters, opened = list(source), dict[str, int]()
    for mark in _MARK.finditer(source):
        text = "".join(mark[0].lower().split())
        if text.endswith(">"):
            if text in opened:
                characters[opened.pop(text)] = "<"
        else:
            opened[_ENDS.get(text, f"</{text[1:]}>")] = mark.start()
            characters[mark.start()] = _PLAIN_BRACKET
    return "".join(characters)
