"""The lab's command. scripts/lab installs what it needs, and then runs it."""

import argparse
import io
import json
import locale
import sys
from pathlib import Path

from agent.text.words import LANGUAGES
from lab.grader.findings import Mistake, printable
from lab.grader.grades import grade_file
from lab.grader.report import as_json, as_text
from lab.grader.steps import STEP_OF, STEPS
from lab.grader.wording import Wording

HOMEWORK = Path(__file__).with_name("homework.py")
PASSED, FAILED, UNREADABLE = range(3)  # exit statuses


def main() -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # whatever the locale
    options = _options()
    wording = Wording(options.language)
    status = max([_report(file, options, wording) for file in options.files])
    if status != UNREADABLE and not (options.no_browser or options.json or len(options.files) > 1):
        from lab.grader.page import serve  # grading alone does not need Django

        serve(options.folder / options.files[0], wording, options.show)
    return status


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/lab", description="Grade the homework lab. See lab/README.md.")
    parser.add_argument("files", nargs="*", type=Path, default=[HOMEWORK], help="default: lab/homework.py")
    parser.add_argument("--show", choices=STEP_OF, metavar="SCENARIO", help="one of %(choices)s")
    parser.add_argument("--language", choices=LANGUAGES, default=_system_language())
    parser.add_argument("--no-browser", action="store_true", help="only grade")
    parser.add_argument("--json", action="store_true", help="only grade, and print one JSON line a file")
    parser.add_argument("--folder", type=Path, default=Path(), help=argparse.SUPPRESS)  # where `files` start
    return parser.parse_args()


def _system_language() -> str:
    name = locale.setlocale(locale.LC_CTYPE)
    return "zh" if name.startswith(("zh", "Chinese")) else "en"  # Windows spells it out


def _report(file: Path, options: argparse.Namespace, wording: Wording) -> int:
    try:
        grade = grade_file(options.folder / file)
    except Mistake as mistake:
        error = wording.finding(mistake.finding)
        print(f"{printable(str(file))}: {error}", file=sys.stderr)
        if options.json:
            print(json.dumps({"file": str(file), "passed": 0, "of": len(STEPS), "error": error}), flush=True)
        return UNREADABLE
    if options.json:
        print(json.dumps({"file": str(file), **as_json(grade, wording)}), flush=True)
    else:
        print(printable(str(file)), *as_text(grade, wording, options.show), "", sep="\n", flush=True)
    return PASSED if grade.complete else FAILED


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
