"""Plays a script to a real LiveKit session that is observed, and reads the file."""

import asyncio

import pytest
from specdemo_observer.livekit import observe

from agent.recordings.file import read_recording
from benchmarks.peers.livekit_session import running, session_for
from benchmarks.peers.script import Performance
from tests.support.observed_run import ObservedRun


class Show(Performance):
    """It notes when each stretch's last frame was really sent, which is late on a busy machine."""

    async def microphone(self):
        self.ends_ms = {}
        async for said in super().microphone():
            if said:
                self.ends_ms[said] = self.now_ms()
            yield said


class Run(ObservedRun):
    @property
    def figures(self):
        return self.all("ledger", "turn")[-1]

    @property
    def true_gap(self):
        gap_ms = max(self.show.first_heard.values()) - self.show.ends_ms[self.show.user[-1]]
        return pytest.approx(gap_ms, abs=30)


async def play(path, *user, delays, mode="llm-tts", wait_ms=1000, until=None, prepare=None, words=True):
    """Plays until the last reply has ended, or else until the event `until` of the session."""
    show, reached = Show(user, delays), asyncio.Event()
    session = session_for(show, wait_ms, mode)
    observe(session, path, words=words)
    if until:
        session.on(until, lambda _: reached.set())
    async with running(session, show), asyncio.timeout(30):
        if prepare:
            prepare(session)
        await (reached if until else show.answered).wait()
        if not until and session.current_speech:
            await session.current_speech
    return Run(show, read_recording(path.read_bytes()).events)
