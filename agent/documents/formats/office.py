"""What DOCX and PPTX share: a zip file of XML, and equations."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

from lxml import etree

from agent.documents.formats.characters import bracketed, subscript, superscript
from agent.documents.formats.limits import (
    LARGEST_UNPACKED_BYTES,
    MOST_CHARACTERS,
    MOST_PAGES,
    check_length,
    check_tags,
)
from agent.errors import AgentError

Element: TypeAlias = etree._Element

MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
MOST_PARTS = 10 * MOST_PAGES
_OLD_CONTAINER = b"\xd0\xcf\x11\xe0"  # of an encrypted file, and of the older DOC and PPT


@contextmanager
def reading(data: bytes, kind: str) -> Iterator[None]:
    """Checks the size before a library unpacks the file, and explains that library's errors."""
    if data.startswith(_OLD_CONTAINER):
        raise AgentError(
            "it is encrypted, or in Office's old format. Save it as %(kind)s, without a password.", kind=kind
        )
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        parts = archive.infolist()
        if sum(part.file_size for part in parts) > LARGEST_UNPACKED_BYTES:
            raise AgentError(
                "it unpacks to more than %(megabytes)s MB. Split it.",
                megabytes=LARGEST_UNPACKED_BYTES // 10**6,
            )
        if len(parts) > MOST_PARTS:
            raise AgentError("it holds more than %(most)s files. Split it.", most=f"{MOST_PARTS:,}")
        check_tags(sum(_tags(archive, part) for part in parts))
        yield
    except AgentError:
        raise
    except Exception as error:  # zip, XML and package errors share no base class
        if isinstance(error, etree.XMLSyntaxError) and "depth" in str(error):
            raise AgentError("its tags are nested too deeply.") from None
        if isinstance(error, etree.XMLSyntaxError) and "XML_PARSE_HUGE" in str(error):
            check_length(MOST_CHARACTERS + 1)  # one text is longer than the parser's own, higher limit
        raise AgentError("it is damaged, or is not a %(kind)s file.", kind=kind) from None


def _tags(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> int:
    with archive.open(part) as file:  # with a size, since a part may unpack to more than it declares
        return file.read(part.file_size + 1).count(b"<")


def check_size(roots: Iterable[Element]) -> None:
    """Counts with XPath, which is far quicker than reading them."""
    characters = tags = 0
    for root in roots:
        check_length(characters := characters + int(root.xpath("string-length(normalize-space())")))
        check_tags(tags := tags + int(root.xpath("count(.//*)")))


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def equation(element: Element) -> str:
    """An equation on one line, such as x=(-b±√(b²-4ac))/(2a)."""
    name = name_of(element)
    if name == "t":
        return element.text or ""
    if name.endswith("Pr") or name == "del":
        return ""
    parts = [(name_of(child), equation(child)) for child in element]
    named = dict(parts)
    base, scripts = named.get("e", ""), subscript(named.get("sub", "")) + superscript(named.get("sup", ""))

    def sign(key: str, default: str) -> str:
        found = element.find(f"{MATH}{name}Pr/{MATH}{key}")
        return default if found is None else found.get(f"{MATH}val", default)

    match name:
        case "f":
            joint = " choose " if sign("type", "") == "noBar" else "/"
            return joint.join(bracketed(named.get(key, "")) for key in ("num", "den"))
        case "sSub" | "sSup" | "sSubSup":
            return base + scripts
        case "sPre":
            return scripts + base
        case "rad":
            return f"{superscript(named.get('deg', ''))}√{bracketed(base)}"
        case "nary":
            return f"{sign('chr', '∫')}{scripts} {base}"
        case "d":
            inside = sign("sepChr", "|").join(text for key, text in parts if key == "e")
            return sign("begChr", "(") + inside + sign("endChr", ")")
        case "acc" | "bar":
            return base + sign("chr", "\u0302" if name == "acc" else "\u0305")
        case "limLow" | "limUpp":
            return base + (subscript if name == "limLow" else superscript)(named.get("lim", ""))
    joint = {"func": " ", "mr": ", ", "m": "; ", "eqArr": "; "}.get(name, "")
    return joint.join(text for _, text in parts if text)
