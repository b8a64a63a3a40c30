import json
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from agent.errors import AgentError
from specdemo.lessons.export.folder import check_folder, write_folder
from specdemo.lessons.export.site import INDEX, LANGUAGES, Site, chosen_listings
from specdemo.lessons.export.speech import LocalVoices
from specdemo.management.base import AgentCommand
from specdemo.management.progress import TerminalProgress, tracked


class Command(AgentCommand):
    help = "Write the lessons, your own among them, as a static site for GitHub Pages or a course's files."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, metavar="FOLDER")
        parser.add_argument(
            "--lesson",
            action="append",
            default=[],
            metavar="NAME",
            help="only this lesson, by its name or number; can be repeated",
        )
        parser.add_argument(
            "--no-voice", action="store_true", help="need no model: the pages use the browser's offline voice"
        )
        parser.add_argument("--json", action="store_true", help="print one JSON object")

    def handle(self, *args: Any, **options: Any) -> None:
        folder: Path = options["folder"].expanduser()
        listings = chosen_listings(options["lesson"])
        check_folder(folder, [INDEX])  # before the long work
        site, refused = Site(), 0
        for listing in listings:
            try:
                site.add_lesson(listing)
            except AgentError as error:
                self.stderr.write(f"Left out: {error}")
                refused += 1
        if refused == len(listings):
            raise AgentError("No lesson can be exported, so nothing was written.")
        total = len(LANGUAGES) * (len(listings) - refused)
        for _ in tracked(site.add_runs(), "Running the lessons in both languages", total):
            pass
        if not options["no_voice"]:
            self._add_sounds(site)
        site.add_pages()
        write_folder(folder, site.files)

        size = sum(map(len, site.files.values()))
        if options["json"]:
            self.stdout.write(json.dumps({"pages": site.pages, "bytes": size}))
        else:
            self.stdout.write(
                f"Wrote {site.pages} pages, {size / 1e6:.1f} MB in all, to {folder}.\n"
                "To look at them, run `python -m http.server` in that folder and open http://localhost:8000/."
            )
        if refused:
            raise SystemExit(1)

    def _add_sounds(self, site: Site) -> None:
        voices = LocalVoices()
        voices.on_progress = TerminalProgress()
        for language in sorted({line.language for line in site.spoken}):
            lines = [line for line in site.spoken if line.language == language]
            try:
                for line in tracked(lines, f"Speaking the lines in {language}"):
                    site.add_sound(line, voices)
            except AgentError as error:
                self.stderr.write(
                    f"The speech in the language {language} could not be recorded. "
                    f"Its lessons will use the browser's offline voice, if there is one. The cause: {error}"
                )
