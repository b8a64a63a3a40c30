"""A reply played by a client whose sound device is slow, in virtual time."""

from collections import deque

import numpy as np
import pytest

from agent.audio.echo import EchoModel
from agent.audio.levels import SILENCE_DB, decibels
from agent.conversation.events import ChunkFinished, ChunkStarted, WordPlayed
from agent.engines.protocols import Sound
from agent.live.player import AHEAD_MS, TICK_MS, ChunkAudio, Player

STEP_MS, LENGTH_MS, WORD_MS, ECHO_DB = 10, 6000, 250, -20
# Syllables of uneven loudness and length, so that only the right delay explains the echo.
_random = np.random.default_rng(0)
LOUDNESS = np.repeat(_random.choice([0.001, 0.1, 0.3], 200), _random.integers(5, 15, 200))[
    : LENGTH_MS // STEP_MS
]
AUDIO = np.repeat(LOUDNESS, 24 * STEP_MS).astype(np.float32)
WORD_ENDS = [(number, number * WORD_MS) for number in range(1, LENGTH_MS // WORD_MS + 1)]


class Client:
    """Plays in real time, and reports what was heard every 40 ms. It is also the player's driver."""

    def __init__(self, latency_ms, reports=True):
        self.latency_ms, self.paused = latency_ms, False
        self.clock_ms = self.received_ms = self.taken_ms = self.underruns = self.most_ahead_ms = 0
        self.events, self.unexplained_ms = [], []
        self._in_device = deque()
        self._echo = EchoModel()
        self.player = Player(self, 1, self._receive, self._echo, reports=reports)
        self.player.queue(ChunkAudio(2, "words", deque([Sound(AUDIO, WORD_ENDS)]), finished=True))

    def now_ms(self):
        return self.clock_ms

    def feed(self, event):
        self.events.append((self.clock_ms, event))

    def emit(self, entry):
        pass

    def of(self, kind):
        return [(ms, event) for ms, event in self.events if isinstance(event, kind)]

    def pause(self, paused):
        self.paused = paused
        self.player.set_paused(paused)

    def run(self, length_ms):
        for _ in range(length_ms // STEP_MS):
            self.clock_ms += STEP_MS
            self._play()
            self._hear()
            if self.clock_ms % TICK_MS == 0:
                self.player.advance()

    def _receive(self, pcm):
        self.received_ms += len(pcm) // 48
        self.most_ahead_ms = max(self.most_ahead_ms, self.received_ms - self.taken_ms)

    def _play(self):
        if self.paused or self.taken_ms == LENGTH_MS:
            return
        if self.taken_ms == self.received_ms:
            self.underruns += 1
        else:
            self.taken_ms += STEP_MS
            self._in_device.append((self.clock_ms + self.latency_ms, self.taken_ms))

    def _hear(self):
        db = SILENCE_DB
        while self._in_device and self._in_device[0][0] <= self.clock_ms:
            _, position_ms = self._in_device.popleft()
            db = decibels(AUDIO[24 * (position_ms - STEP_MS) : 24 * position_ms]) + ECHO_DB
            if position_ms % 40 == STEP_MS or position_ms == LENGTH_MS:
                self.player.report(position_ms)
        if db > self._echo.hear(self.clock_ms, db):
            self.unexplained_ms.append(self.clock_ms)


@pytest.mark.parametrize("latency_ms", [0, 300, 1200])
async def test_a_slow_device_never_runs_dry_and_its_latency_is_in_the_gap(latency_ms):
    client = Client(latency_ms)
    client.run(LENGTH_MS + latency_ms)
    assert client.underruns == 0 and client.most_ahead_ms <= AHEAD_MS
    assert client.of(ChunkStarted)[0][1].at_ms == latency_ms + 1
    assert client.of(ChunkFinished)[0][0] == LENGTH_MS + latency_ms
    assert all(0 <= ms - latency_ms - WORD_MS * word.characters < 40 for ms, word in client.of(WordPlayed))
    assert client.unexplained_ms == []


async def test_the_latency_may_change_during_a_reply():
    client = Client(20)
    for latency_ms in (20, 1000, 300):
        client.latency_ms = latency_ms
        client.run(LENGTH_MS // 3)
    client.run(300)
    assert client.underruns == 0
    assert client.of(ChunkFinished)[0][0] == LENGTH_MS + 300


@pytest.mark.parametrize("latency_ms", [0, 300, 1000])
async def test_what_the_device_plays_after_a_pause_is_known_as_echo(latency_ms):
    client = Client(latency_ms)
    client.run(3000)
    client.pause(True)
    client.run(2000)
    assert client.received_ms <= 3000 + AHEAD_MS
    client.pause(False)
    client.run(3000 + latency_ms)
    assert client.underruns == 0 and client.unexplained_ms == []
    assert client.of(ChunkFinished)[0][0] == LENGTH_MS + 2000 + latency_ms


@pytest.mark.parametrize("promises_reports", [False, True])
async def test_a_client_that_never_reports_is_taken_to_play_in_real_time(promises_reports):
    client = Client(latency_ms=10**6, reports=promises_reports)
    client.run(LENGTH_MS)
    assert client.underruns == 0 and client.most_ahead_ms <= AHEAD_MS
    assert client.of(ChunkStarted)[0][1].at_ms == 1
    assert client.of(ChunkFinished)[0][0] == LENGTH_MS
