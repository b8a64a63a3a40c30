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

from scripts.error_texts import error_texts, exception_names

ROOT = Path(__file__).resolve().parent.parent
SOURCES = {
    "django": ("specdemo/**/*.py", "templates/**/*.html"),
    "djangojs": ("static/js/**/*.js",),
    "errors": ("agent/**/*.py", "specdemo/**/*.py"),
}
ENGLISH_ERRORS = (
    # Shown only in a terminal, or told to the language model.
    "agent/advice/",
    "agent/personas/",
    "agent/rag/questions.py",
    "agent/rag/training/",
    "agent/live/checkup.py",
    "agent/text/json_lines.py",
    "agent/live/tool_calls.py",
    "benchmarks/",
    "specdemo/env_file.py",
    "specdemo/management/",
    "tests/support/",
    "specdemo/access/limits.py",
    "specdemo/access/passcode.py",
    "specdemo/serving/startup.py",
    # What is wrong with one field of a JSON file. The page says in its own language that it refused the file.
    "agent/lessons/formulas.py",
    "agent/lessons/reading.py",
    "agent/lessons/lesson.py",
    "agent/text/fields.py",
    "agent/text/validation.py",
    "agent/recordings/log_check.py",
    "agent/recordings/field_check.py",
)
KEYWORDS = dict.fromkeys(("_", "gettext", "gettext_lazy", "gettext_noop"))
# Babel's own reader silently skips the texts after a template literal that is inside another.
JAVASCRIPT_TEXT = re.compile(r"""\b_\(\s*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')""")


def catalogue_files() -> list[Path]:
    return sorted(ROOT.glob("specdemo/locale/*/LC_MESSAGES/*.po"))


def texts_in(file: Path) -> Iterator[str]:
    source = file.read_text(encoding="utf-8")
    if file.suffix == ".js":
        return map(ast.literal_eval, JAVASCRIPT_TEXT.findall(source))
    if file.suffix == ".html":  # becomes Python, apart from its indentation
        source = "\n".join(line.strip() for line in templatize(source).splitlines())
    return (str(text) for _line, text, *_rest in extract("python", BytesIO(source.encode()), KEYWORDS))


def texts_of(domain: str) -> Iterator[tuple[str, str]]:
    """Each text, after the path of its file."""
    files = sorted(file for pattern in SOURCES[domain] for file in ROOT.glob(pattern))
    paths = {file: file.relative_to(ROOT).as_posix() for file in files}
    if domain != "errors":
        return ((path, text) for file, path in paths.items() for text in texts_in(file))
    sources = {path: file.read_text(encoding="utf-8") for file, path in paths.items()}
    exceptions = exception_names(list(sources.values()))
    shown = (path for path in sources if not path.startswith(ENGLISH_ERRORS))
    return ((path, text) for path in shown for text in error_texts(sources[path], exceptions))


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
