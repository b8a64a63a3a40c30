import json
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from agent.advice.calls import SUFFIXES, files_in
from agent.errors import AgentError
from agent.recordings.calls.recording import SOURCE, read_call
from agent.recordings.calls.sides import MOST_CHANNELS
from agent.recordings.file import LARGEST_FILE_BYTES, SUFFIX, RecordingFile, read_recording, write_recording
from agent.recordings.review import ReviewedTurn, gap_parts, review_turns
from specdemo.management import review_text
from specdemo.management.base import AgentCommand, count_up_to

_FIGURES = (
    *("drafts", "saved_ms"),
    *("wasted_requests", "wasted_prompt_tokens", "wasted_tokens", "wasted_tts_characters"),
)


class Command(AgentCommand):
    help = "Which turns were slow? Measures the gaps in two-channel calls, or in recording files."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("files", nargs="+", type=Path, metavar="FILE", help="a call, a recording file, or a folder")
        add("--channel", type=count_up_to(MOST_CHANNELS), metavar="N", help="the caller's (default: 1, left)")
        add("--out", type=Path, metavar="FOLDER", help="write a recording file of each call here")
        add("--json", action="store_true", help="print one JSON object a line")

    def handle(self, *args: Any, **options: Any) -> None:
        """A bad file is named, and the others are still done."""
        calls: dict[str, list[ReviewedTurn]] = {}
        self._failed = self._advised = False
        files = dict.fromkeys(self._files(options["files"]))
        audio = {file.stem for file in files if not _is_recording(file)}
        for file in files:
            try:
                recording = _read_recording(file) if _is_recording(file) else self._read_call(file, options)
            except AgentError as error:
                self._fail(error)
                continue
            if _is_recording(file) and file not in options["files"] and _is_made_of(recording, audio):
                continue
            turns = calls[str(file)] = review_turns(recording.events)
            if not turns:
                self.stderr.write(f"{file} has no turns.", str)
            elif options["json"]:
                self.stdout.write("\n".join(json.dumps(_row(file, turn)) for turn in turns))
            else:
                simulated = " (simulated)" if recording.events[0].get("simulated") else ""
                self.stdout.write("\n".join([f"{file}{simulated}", *review_text.table(turns), "\n"]))
            self.stdout.flush()
        if calls:
            (self.stderr if options["json"] else self.stdout).write(
                "\n".join(review_text.summary(calls)), str
            )
        if self._failed:
            raise SystemExit(1)

    def _files(self, given: list[Path]) -> Iterator[Path]:
        for path in given:
            if not path.is_dir():
                yield path
            elif found := files_in(path, {*SUFFIXES, SUFFIX}):
                yield from found
            else:
                self._fail(AgentError(f"{path} holds no audio files and no recording files."))

    def _read_call(self, file: Path, options: dict[str, Any]) -> RecordingFile:
        call = read_call(file, str(file), _modified(file), options["channel"], bool(options["out"]))
        for note in call.notes:
            self.stderr.write(f"{file}: {note}", str)
        if not options["channel"] and not self._advised:
            self.stderr.write("If the caller is on the right, add --channel 2.", str)
            self._advised = True
        if options["out"]:
            self.stderr.write(f"Wrote {_write(call.recording, file.stem, options['out'])}", str)
        return call.recording

    def _fail(self, error: AgentError) -> None:
        self.stderr.write(str(error))
        self._failed = True


def _is_made_of(recording: RecordingFile, calls: set[str]) -> bool:
    """Whether `--out` made it of one of these calls, which would then count twice."""
    source = recording.events[0].get("source")
    return isinstance(source, dict) and source.get("name") == SOURCE and recording.name in calls


def _is_recording(file: Path) -> bool:
    return file.suffix.lower() == ".json"


def _read_recording(file: Path) -> RecordingFile:
    try:
        with file.open("rb") as stream:
            return read_recording(stream.read(LARGEST_FILE_BYTES + 1))
    except OSError as error:
        raise AgentError(f"{file} cannot be read: {error.strerror}.") from None
    except AgentError as error:
        raise AgentError(f"{file}: {error}") from None


def _modified(file: Path) -> datetime:
    return datetime.fromtimestamp(int(file.stat().st_mtime), UTC) if file.is_file() else datetime.now(UTC)


def _write(recording: RecordingFile, stem: str, folder: Path) -> Path:
    """Calls from several folders can share a name, so a different file is never written over."""
    data = write_recording(recording)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        paths = (folder / f"{stem}{f'-{number}' if number > 1 else ''}{SUFFIX}" for number in count(1))
        path = next(
            path for path in paths if not path.exists() or _log_in(path.read_bytes()) == _log_in(data)
        )
        path.write_bytes(data)
    except OSError as error:
        raise AgentError(f"Cannot write to {folder}: {error.strerror}. Try another --out.") from None
    return path


def _log_in(data: bytes) -> bytes:
    """The sound is left out, because an Ogg stream has a random serial number."""
    return data.rpartition(b'"sound":')[0]


def _row(file: Path, turn: ReviewedTurn) -> dict[str, Any]:
    row = {
        "file": str(file),
        "turn": turn.turn,
        "end_s": round(turn.end_ms / 1000, 3),
        "gap_ms": turn.gap_ms,
        "talked_over": turn.talked_over,
    }
    if turn.has_work:
        row |= {"text": turn.text, "gap_parts": gap_parts(turn)}
        row |= {name: turn.figures[name] for name in _FIGURES}
    return row
