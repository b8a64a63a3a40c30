"""Brings the catalogues in specdemo/locale up to date with the source, and compiles them. Needs no gettext.

    python -m scripts.translations

Run it after changing any text, fill in the entries that it lists, and run it again.
"""

import ast
import os
import re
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
SOURCES = {
    "django": ("agent/**/*.py", "specdemo/**/*.py", "templates/**/*.html"),
    "djangojs": ("static/js/**/*.js",),
}
KEYWORDS = ("_", "gettext", "gettext_lazy", "gettext_noop", "Phrase")
# No page shows the errors of these files. They go to a terminal, or to the language model.
ENGLISH_ERRORS = (
    "agent/advice/",
    "agent/environment.py",
    "agent/live/checkup.py",
    "agent/personas/",
    "agent/rag/questions.py",
    "agent/rag/training/",
    "agent/text/json_lines.py",
    "specdemo/access/passcode.py",
    "specdemo/env_file.py",
    "specdemo/lessons/export/",
    "specdemo/management/",
    "specdemo/serving/startup.py",
)
# Babel's own reader silently skips the texts after a template literal that is inside another.
JAVASCRIPT_TEXT = re.compile(r"""\b_\(\s*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')""")


def catalogue_files() -> list[Path]:
    return sorted(ROOT.glob("specdemo/locale/*/LC_MESSAGES/*.po"))


def texts_in(path: str, source: str) -> Iterator[str]:
    if path.endswith(".js"):
        return map(ast.literal_eval, JAVASCRIPT_TEXT.findall(source))
    if path.endswith(".html"):  # becomes nearly Python, apart from its indentation
        source = "\n".join(line.strip() for line in templatize(source).splitlines())
        return (str(text) for _line, text, *_rest in extract("python", BytesIO(source.encode())))
    return _python_texts(path, source)


def _python_texts(path: str, source: str) -> Iterator[str]:
    keywords = KEYWORDS if path.startswith(ENGLISH_ERRORS) else (*KEYWORDS, "AgentError")
    calls = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)]
    for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
        match call:
            case ast.Call(ast.Name(name), [ast.Constant(str(text)), *_]) if name in keywords:
                yield text
            case ast.Call(ast.Name(name), [ast.JoinedStr(), *_]) if name in keywords:
                raise ValueError(f"{path}:{call.lineno}: an f-string cannot be translated. Use %(name)s.")


def texts_of(domain: str) -> Iterator[tuple[str, str]]:
    """Each text, after the path of its file."""
    for file in sorted(file for pattern in SOURCES[domain] for file in ROOT.glob(pattern)):
        path = file.relative_to(ROOT).as_posix()
        yield from ((path, text) for text in texts_in(path, file.read_text(encoding="utf-8")))


def updated(po_file: Path) -> Catalog:
    """The source's texts, each with the translation that `po_file` has for it."""
    with po_file.open("rb") as stream:
        old = read_po(stream)
    new = Catalog(old.locale, header_comment=old.header_comment, fuzzy=False)
    new.mime_headers = old.mime_headers
    for path, text in texts_of(po_file.stem):
        known = old.get(text)
        new.add(text, known.string if known else "", locations=[(path, 0)])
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
