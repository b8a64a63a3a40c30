"""Writes one session's event log as a recording file. It knows no framework.

The agent's thread only puts entries on a queue. Another thread sorts them by time, since a framework tells
of some things late, and saves the file. specdemo works out the gaps and savings when it opens the file.
"""

import atexit
import bisect
import itertools
import json
import logging
import os
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from specdemo_observer import file

logger = logging.getLogger("specdemo_observer")

LEFT_OUT = "[left out]"
WORDS = ("text", "heard", "words", "cue")  # the fields that hold what was said
SAVE_EVERY_S = 0.25
SAVED_BYTES_PER_S = 250_000  # so a long call is saved less often
CLOSE_WITHIN_S = 2
# specdemo's limits. A recording stops before it would be refused.
LONGEST_TEXT = 10_000
LONGEST_NAME = 100
LATEST_MS = 12 * 3_600_000
MOST_TURNS = 2500
MOST_OF_A_TYPE = 10_000
LARGEST_BYTES = 30_000_000  # which leaves room for the ledger


class Recording:
    """No method raises an error or waits for the disk, except to create the file and to close it."""

    def __init__(
        self, path: str | os.PathLike[str], framework: str, version: str, *, words: bool = True
    ) -> None:
        self.path: Path | None = None  # None if the file could not be created
        self._started_steady = time.perf_counter()
        self._recorded = datetime.now(timezone.utc)
        self._words = words
        self._ids = itertools.count(1)
        self._queue: deque[dict[str, Any]] = deque()
        self._closed = threading.Event()
        self._warned = False
        self._source: dict[str, Any] = {"name": framework, "version": version, "words": words}
        self._ready: dict[str, Any] = {"format": 1, "settings": {"mode": "unknown"}, "language": "und"}
        self._name = framework
        # Only the saving thread uses these.
        self._entries: list[dict[str, Any]] = []
        self._lines: list[bytes] = []
        self._counts: dict[str, int] = {}
        self._saved = b""
        self._saver = threading.Thread(target=self._keep_saving, name="specdemo-observer", daemon=True)
        with self.guard():
            wanted = Path(path).expanduser().absolute()
            if wanted.is_dir() or os.fspath(path).endswith(("/", os.sep)):
                wanted /= f"{framework}-{self._recorded:%Y%m%d-%H%M%S}{file.SUFFIX}"
            self.path = file.create(wanted, self._content())
            self._name = self.path.name.removesuffix(file.SUFFIX).removesuffix(".json").strip() or framework
            if self.path != wanted:
                logger.warning("%s exists, so this session is recorded in %s", wanted, self.path)
            self._saver.start()
            atexit.register(self.close)
        if not self._saver.is_alive():
            self._closed.set()

    def now_ms(self) -> int:
        """The time in the log. Setting the computer's clock does not move it."""
        return round(1000 * (time.perf_counter() - self._started_steady))

    def ms_at(self, unix_time: float) -> int:
        """The time in the log of a recent `time.time()`."""
        return round(1000 * (time.perf_counter() - self._started_steady + unix_time - time.time()))

    def new_id(self) -> int:
        """Stretches, replies, requests and calls all take their numbers from here."""
        return next(self._ids)

    def describe(
        self, *, settings: dict[str, Any] | None = None, language: str | None = None, **source: Any
    ) -> None:
        """Fills in `ready`, at any time. `settings` have specdemo's names, and None means not known."""
        told = {name: value for name, value in (settings or {}).items() if value is not None}
        self._ready = {
            **self._ready,
            "settings": self._ready["settings"] | told,
            "language": language or self._ready["language"],
        }
        self._source = self._source | source

    def add(self, kind: str, /, *, t_ms: int | None = None, inferred: bool = False, **fields: Any) -> None:
        """`t_ms` dates an entry back. Entries with the same time stay in the order in which they came."""
        if not self._closed.is_set():
            t_ms = self.now_ms() if t_ms is None else max(0, t_ms)
            self._queue.append(
                {"type": kind, "t_ms": t_ms, **fields, **({"inferred": True} if inferred else {})}
            )

    @contextmanager
    def guard(self) -> Iterator[None]:
        """Put it around all that the framework calls. An error is logged once, and the agent goes on."""
        try:
            yield
        except Exception:
            if not self._warned:
                self._warned = True
                logger.warning("The recording of this session may be incomplete", exc_info=True)

    def close(self) -> None:
        """The file is complete when this returns."""
        atexit.unregister(self.close)
        self._closed.set()
        if self._saver.is_alive():
            self._saver.join(CLOSE_WITHIN_S)

    def _keep_saving(self) -> None:
        last = False
        while not last:
            last = self._closed.wait(SAVE_EVERY_S + len(self._saved) / SAVED_BYTES_PER_S)
            with self.guard():
                self._take_entries()
                if self.path and (content := self._content()) != self._saved:
                    file.replace(self.path, content)
                    self._saved = content

    def _take_entries(self) -> None:
        while self._queue:
            entry = self._queue.popleft()
            if self._is_full(entry):
                logger.warning("%s is full, so the rest of this session is not recorded", self.path)
                self._closed.set()
                self._queue.clear()
                break
            with self.guard():
                place = bisect.bisect(self._entries, entry["t_ms"], key=lambda other: other["t_ms"])
                self._entries.insert(place, self._stored(entry))
                del self._lines[place:]  # their `seq` has changed
        for place in range(len(self._lines), len(self._entries)):
            self._lines.append(_json({"type": "", "seq": place + 1} | self._entries[place]))

    def _is_full(self, entry: dict[str, Any]) -> bool:
        count = self._counts[entry["type"]] = self._counts.get(entry["type"], 0) + 1
        is_mark = entry["type"] not in ("transcript", "llm_token")
        return (
            (is_mark and count > MOST_OF_A_TYPE)
            or entry.get("turn", 0) > MOST_TURNS
            or entry["t_ms"] > LATEST_MS
            or len(self._saved) > LARGEST_BYTES
        )

    def _stored(self, entry: dict[str, Any]) -> dict[str, Any]:
        if not self._words and entry["type"] == "tts_requested":
            entry.setdefault("characters", len(entry["text"]))
        if not self._words and "arguments" in entry:
            entry["arguments"] = {}
        for name in WORDS:
            if text := entry.get(name):
                entry[name] = text[:LONGEST_TEXT] if self._words else LEFT_OUT
        # A copy, with text in place of whatever a browser could not read as JSON.
        return dict(json.loads(json.dumps(entry, default=str), parse_constant=str))

    def _content(self) -> bytes:
        head = {
            "kind": "specdemo-recording",
            "version": 1,
            "name": self._name[:LONGEST_NAME],
            "recorded": self._recorded.isoformat(timespec="seconds"),
        }
        ready = {"type": "ready", "seq": 0, "t_ms": 0, **self._ready, "source": self._source}
        events = b",\n".join([_json(ready), *self._lines])
        return b'%b,\n"events":[\n%b\n],\n"sound":null}\n' % (_json(head)[:-1], events)


def _json(value: dict[str, Any]) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str).encode(errors="replace")
