import asyncio
import json
import re
from pathlib import Path
from typing import Any

import numpy as np
from django.core.management.base import CommandParser

from agent.audio.files import wav_bytes
from agent.audio.pcm import SPEAKING_RATE
from agent.engines.local.pronunciation import as_spoken
from agent.engines.selection import Selection
from agent.errors import AgentError
from agent.text.speakable import speakable
from agent.text.words import LANGUAGES, has_words, is_mostly_chinese
from specdemo.management.base import AgentCommand
from specdemo.serving.engines import engine_pool


class Command(AgentCommand):
    help = "Show texts as the local voice gets them, with numbers, symbols and units spelt out."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("texts", nargs="+", metavar="TEXT")
        parser.add_argument("--language", choices=LANGUAGES, help="by default, that of each text's letters")
        parser.add_argument("--out", type=Path, metavar="FILE", help="also save the speech, as one WAV file")
        parser.add_argument("--json", action="store_true", help="print one JSON object a line")

    def handle(self, *args: Any, **options: Any) -> None:
        out: Path | None = options["out"]
        if out and out.suffix.lower() not in ("", ".wav"):
            raise AgentError(f"{out}: the speech is saved as WAV. Give a name that ends in .wav.")
        if out and not out.parent.is_dir():
            raise AgentError(f"{out} cannot be written: there is no folder {out.parent}.")
        said = []
        for number, text in enumerate(options["texts"], 1):
            language = options["language"] or _language_of(text)
            spoken = as_spoken(speakable(text), language)
            if not has_words(spoken):
                self.stderr.write(f"Text {number} has nothing to say.")
                continue
            self.stdout.write(json.dumps({"text": text, "spoken": spoken}) if options["json"] else spoken)
            said.append((text, language))
        if out and said:
            _save(asyncio.run(_speech(said)), out)
        if len(said) < len(options["texts"]):
            raise SystemExit(1)


def _language_of(text: str) -> str:
    return "zh" if is_mostly_chinese(re.sub(r"\d+ ?°?[A-Za-z]{0,3}", "", text)) else "en"


async def _speech(texts: list[tuple[str, str]]) -> bytes:
    sounds = [await engine_pool.speak(text, Selection(language)) for text, language in texts]
    return wav_bytes(np.concatenate(sounds), SPEAKING_RATE)


def _save(speech: bytes, file: Path) -> None:
    try:
        file.write_bytes(speech)
    except OSError as error:
        raise AgentError(f"{file} cannot be written: {error.strerror}.") from None
