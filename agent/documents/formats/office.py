"""What DOCX and PPTX share: a zip file of XML, and equations."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeAlias
from urllib.parse import unquote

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

NAMESPACES = {
    "a": "http://schemas.openxmlformats.org/drawingml/2006/main",
    "m": "http://schemas.openxmlformats.org/officeDocument/2006/math",
    "p": "http://schemas.openxmlformats.org/presentationml/2006/main",
    "r": "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
}
ON = ("1", "true", "on")
MOST_PARTS = 10 * MOST_PAGES
_OLD_CONTAINER = b"\xd0\xcf\x11\xe0"  # of an encrypted file, and of the older DOC and PPT

# Strict Open XML has the same elements in other namespaces.
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/(?=(?:main|math|relationships)[\"'])")


class Package:
    """The parts of a file, by name. Only those asked for are opened, so a link to nowhere does no harm."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._names = {unquote(name).lower(): name for name in archive.namelist()}
        self._characters = self._tags = 0

    def links(self, source: str, kind: str) -> dict[str, str]:
        """The parts of one kind that a part links to, by the links' ids. The file itself is the part ""."""
        folder, name = posixpath.split(source)
        if (listing := posixpath.join(folder, "_rels", f"{name}.rels")) not in self._names:
            return {}
        targets = {
            link.get("Id"): posixpath.join("/", folder, unquote(link.get("Target", "")).lower())
            for link in self._parsed(listing)
            if link.get("Type", "").endswith(f"/{kind}")
        }
        names = {key: posixpath.normpath(target).lstrip("/") for key, target in targets.items()}
        return {key: name for key, name in names.items() if name in self._names}

    def main(self, root: str) -> tuple[str, Element]:
        (name,) = self.links("", "officeDocument").values()
        if (part := self.part(name)).tag != qn(root):
            raise ValueError(part.tag)
        return name, part

    def linked(self, source: str, kind: str) -> list[Element]:
        return [self.part(name) for name in self.links(source, kind).values()]

    def part(self, name: str) -> Element:
        """Its size is counted with XPath, which is far quicker than reading it."""
        root = self._parsed(name)
        self._characters += int(root.xpath("string-length(normalize-space())"))
        self._tags += int(root.xpath("count(.//*)"))
        check_length(self._characters)
        check_tags(self._tags)
        return root

    def _parsed(self, name: str) -> Element:
        source = _STRICT.sub(
            rb"http://schemas.openxmlformats.org/\1/2006/", self._archive.read(self._names[name])
        )
        return etree.fromstring(source, etree.XMLParser(resolve_entities=False, remove_comments=True))


@contextmanager
def reading(data: bytes, kind: str) -> Iterator[Package]:
    """Checks the size before the file is unpacked, and explains the errors of reading it."""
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
        yield Package(archive)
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


def qn(name: str) -> str:
    """The qualified name that lxml has for one such as "w:p"."""
    prefix, _, local = name.partition(":")
    return f"{{{NAMESPACES[prefix]}}}{local}"


def value_of(element: Element | None, path: str) -> str | None:
    """The value of a property in Word. One that is present without a value is switched on."""
    found = None if element is None else element.find(path, NAMESPACES)
    return None if found is None else found.get(qn("w:val"), "1")


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def equation(element: Element) -> str:
    """An equation on one line, such as x=(-b±√(b²-4ac))/(2a)."""
    name = name_of(element)
    if name == "t":
        return element.text or ""
    if name.endswith("Pr") or name == "del" or value_of(element, "w:rPr/w:strike") in ON:
        return ""
    parts = [(name_of(child), equation(child)) for child in element]
    named = dict(parts)
    base, scripts = named.get("e", ""), subscript(named.get("sub", "")) + superscript(named.get("sup", ""))

    def sign(key: str, default: str) -> str:
        found = element.find(f"m:{name}Pr/m:{key}", NAMESPACES)
        return default if found is None else found.get(qn("m:val"), default)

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
