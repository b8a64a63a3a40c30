import asyncio
from pathlib import Path
from typing import Any

from django.core.management import call_command
from django.core.management.base import CommandParser

from agent.audio.files import read_audio
from agent.conversation.settings import CHOICES, Settings
from agent.engines.protocols import Job, prepare
from agent.engines.selection import Selection
from agent.live.replay import replay
from agent.text.words import LANGUAGES
from specdemo.documents.following import engines_for
from specdemo.documents.store import SHARED
from specdemo.management.base import FileCommand
from specdemo.management.timeline import draw
from specdemo.serving.personas import persona_named


class Command(FileCommand):
    help = "Speak each audio file to the real engines, in real time, as a new conversation."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--mode", choices=CHOICES["mode"], default=Settings.mode)
        parser.add_argument("--persona", default="assistant")
        parser.add_argument("--language", choices=LANGUAGES, default="en")
        parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="a setting")
        parser.add_argument(
            "--first-sound", action="store_true", help="stop at the last reply's first sound, as for `advise`"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        persona, language = persona_named(options["persona"]), options["language"]
        changes = dict(pair.partition("=")[::2] for pair in options["set"])
        settings = Settings(mode=options["mode"]).changed(changes)
        whole_reply = not options["first_sound"]
        if persona.reads_documents:
            call_command("migrate", verbosity=0)

        async def converse(file: Path) -> dict[str, Any]:
            audio = read_audio(file)
            engines = await engines_for(persona, Selection(language), SHARED)
            # Otherwise the first file's gap would include reading the prompt.
            await prepare(engines.llm, persona.chat(language), Job())
            report = await replay(audio, engines, persona, settings, language, whole_reply=whole_reply)
            return {"file": str(file), **report}

        with asyncio.Runner() as loop:
            self.each(options["files"], lambda file: loop.run(converse(file)), draw, options["json"])
