"""Recovers glyphs that have a name, such as "ff" or "one.oldstyle", but no Unicode value.

PDFium reads a glyph's name only if the font's ToUnicode map does not list that glyph, and does not know
names such as "f_t". In a Type 3 font it reads no names. So a copy of the file is made with better maps.
"""

import io
import logging
import re

from pypdf import PdfWriter
from pypdf._codecs import adobe_glyphs
from pypdf.generic import DictionaryObject, NameObject, StreamObject

_SECTION = re.compile(rb"beginbf(char|range)([\s<>\[\]0-9a-fA-F]*)")
_CODE = rb"<[0-9a-fA-F\s]*>\s*"
_ENTRY = {
    b"char": re.compile(_CODE * 2),
    b"range": re.compile(_CODE * 2 + rb"(?:\[[^\[\]]*\]|" + _CODE + b")"),
}
_NO_VALUE = re.compile(rb"<(0*|fff[def]|e...|f[0-8]..)>\s*$", re.I)  # null, invalid or for private use
_LIGATURE = re.compile(r"/([A-Za-z](?:_[A-Za-z])+)(?:\..*)?")
_UNICODE = re.compile(r"/uni([0-9A-F]{4})")
# Where TeX's text fonts differ from ASCII, in its old encoding (11 to 15) and its new one.
_TEX = dict(zip([*range(11, 16), *range(27, 32)], ["ff", "fi", "fl", "ffi", "ffl"] * 2, strict=True))
_TEX |= {16: "“", 17: "”", 21: "–", 22: "—"}

logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it warns of every flaw that it works around


def with_named_glyphs(data: bytes) -> bytes | None:
    """None if no font can be repaired."""
    try:
        document = PdfWriter(clone_from=io.BytesIO(data))
        seen: set[int] = set()
        fonts = [font for page in document.pages for font in _fonts(page, seen)]
        if not sum(_repair(font, document) for font in fonts):
            return None
        document.write(copy := io.BytesIO())
    except Exception:  # pypdf is stricter than PDFium, and raises many kinds of error. The holes stay marked
        return None
    return copy.getvalue()


def _entry(parent: object, key: str) -> DictionaryObject:
    found = parent[key] if isinstance(parent, DictionaryObject) and key in parent else None
    return found if isinstance(found, DictionaryObject) else DictionaryObject()


def _fonts(page: DictionaryObject, seen: set[int]) -> list[DictionaryObject]:
    """Those not yet seen, also of the forms that the page draws."""
    fonts: list[DictionaryObject] = []
    for kind in ("/Font", "/XObject"):
        for reference in _entry(_entry(page, "/Resources"), kind).values():
            if id(resource := reference.get_object()) not in seen:
                seen.add(id(resource))
                fonts += [resource] if kind == "/Font" else _fonts(resource, seen)
    return fonts


def _repair(font: DictionaryObject, document: PdfWriter) -> bool:
    if "/Differences" not in (encoding := _entry(font, "/Encoding")):
        return False
    old = _entry(font, "/ToUnicode")
    listed = [
        (kind, entry)
        for kind, section in _SECTION.findall(old.get_data() if isinstance(old, StreamObject) else b"")
        for entry in _ENTRY[kind].findall(section)
    ]
    entries = [(kind, entry) for kind, entry in listed if not _NO_VALUE.search(entry)]
    code, is_type_3, named = 0, font.get("/Subtype") == "/Type3", []
    for name in encoding.raw_get("/Differences").get_object():
        if isinstance(name, int):
            code = name
            continue
        if letters := _letters(name, code, is_type_3 and not entries):
            named.append((b"char", f"<{code:02x}><{letters.encode('utf-16-be').hex()}>".encode()))
        code += 1
    entries += named
    if entries == listed:
        return False
    new = StreamObject()
    new.set_data(b"\n".join(b"1 beginbf%b %b endbf%b" % (kind, entry, kind) for kind, entry in entries))
    font[NameObject("/ToUnicode")] = document._add_object(new)  # pypdf has no public way to add a stream
    return True


def _letters(name: str, code: int, is_unmapped_type_3: bool) -> str:
    if ligature := _LIGATURE.fullmatch(name):
        return ligature[1].replace("_", "")
    if not is_unmapped_type_3:
        return ""
    if name == f"/a{code}":  # TeX names the glyphs of a bitmap font by their codes
        return chr(code) if 32 <= code < 127 else _TEX.get(code, "")
    if found := _UNICODE.fullmatch(name):
        return chr(int(found[1], 16))
    return adobe_glyphs.get(name.partition(".")[0], "")
