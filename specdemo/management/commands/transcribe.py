import asyncio
import time
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from agent.audio.files import read_audio
from agent.engines.hallucinations import Voicing, voicing_of
from agent.engines.protocols import Job, Priority, Speech
from agent.engines.selection import CHOICES, Selection, configured
from agent.errors import AgentError
from agent.fusion.policies import POLICIES
from agent.live.dictation import transcribe_live
from agent.text.words import LANGUAGES
from specdemo.management.base import FileCommand
from specdemo.serving.engines import engine_pool


class Command(FileCommand):
    help = "Turn audio files into text, with the recogniser of a live conversation."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--language", choices=LANGUAGES, default="en")
        parser.add_argument("--stt", choices=CHOICES["stt"])
        parser.add_argument("--fusion", choices=POLICIES, help="for --stt ctc; by default delayed")
        parser.add_argument("--cut", action="store_true", help="hear it as one live turn, pause by pause")

    def handle(self, *args: Any, **options: Any) -> None:
        selection = Selection(options["language"], stt=options["stt"])
        if not configured("stt", selection).row.has_fusion_policies and options["fusion"]:
            raise AgentError("--fusion is an option of the ctc recogniser. Add --stt ctc.")

        async def transcribe(file: Path) -> dict[str, Any]:
            speech = Speech(read_audio(file), options["language"])
            recogniser, _ = await engine_pool.engine("stt", selection)
            recogniser = recogniser.with_policy(options["fusion"]) if options["fusion"] else recogniser
            traces: dict[str, dict[str, Any]] = {}
            started = time.perf_counter()
            if options["cut"]:
                text = await transcribe_live(recogniser, speech)
            else:
                text = await recogniser.transcribe(speech, Job(Priority.FINAL, traces.__setitem__))
            seconds = round(time.perf_counter() - started, 3)
            if not text and voicing_of(speech.samples) is Voicing.CLEAR:
                self.stderr.write(f"{file} has speech, but no words were recognised.")
            fused = {name: traces["beam"][name] for name in ("lm_calls", "lm_seconds") if "beam" in traces}
            return {"file": str(file), "text": text, "seconds": seconds, **fused}

        def show(result: dict[str, Any]) -> None:
            self.stdout.write(f"{result['file']}: {result['text']}")

        with asyncio.Runner() as loop:
            self.each(options["files"], lambda file: loop.run(transcribe(file)), show, options["json"])
