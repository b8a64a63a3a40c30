"""Brings the catalogues in specdemo/locale up to date with the source, and compiles them. Needs no gettext.

    python -m scripts.translations

Run it after changing any text, fill in the entries that it lists, and run it again.
"""

import os
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

import django
from babel.messages.catalog import Catalog
from babel.messages.extract import extract
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po
from django.utils.translation import templatize

ROOT = Path(__file__).resolve().parent.parent
SOURCES = {"django": ("specdemo/**/*.py", "templates/**/*.html"), "djangojs": ("static/js/**/*.js",)}
KEYWORDS = dict.fromkeys(("_", "gettext", "gettext_lazy"))


def catalogue_files() -> list[Path]:
    return sorted(ROOT.glob("specdemo/locale/*/LC_MESSAGES/*.po"))


def texts_in(file: Path) -> Iterator[str]:
    source = file.read_text(encoding="utf-8")
    if file.suffix == ".html":  # becomes Python, apart from its indentation
        source = "\n".join(line.strip() for line in templatize(source).splitlines())
    method = "javascript" if file.suffix == ".js" else "python"
    options = {"jsx": False, "parse_template_string": True}
    for _line, text, *_rest in extract(method, BytesIO(source.encode()), KEYWORDS, options=options):
        yield str(text)


def updated(po_file: Path) -> Catalog:
    """The source's texts, each with the translation that `po_file` has for it."""
    with po_file.open("rb") as stream:
        old = read_po(stream)
    new = Catalog(old.locale, header_comment=old.header_comment, fuzzy=False)
    new.mime_headers = old.mime_headers
    for file in sorted(file for pattern in SOURCES[po_file.stem] for file in ROOT.glob(pattern)):
        for text in texts_in(file):
            known = old.get(text)
            new.add(text, known.string if known else "", locations=[(file.relative_to(ROOT).as_posix(), 0)])
    return new


def untranslated(catalogue: Catalog) -> list[str]:
    return [str(message.id) for message in catalogue if message.id and not message.string]


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "specdemo.settings")
    django.setup()
    for po_file in catalogue_files():
        catalogue = updated(po_file)
        with po_file.open("wb") as stream:
            write_po(stream, catalogue, width=110, include_lineno=False)
        with po_file.with_suffix(".mo").open("wb") as stream:
            write_mo(stream, catalogue)
        for text in untranslated(catalogue):
            print(f"{po_file.relative_to(ROOT)} has no translation of {text!r}")


if __name__ == "__main__":
    main()
