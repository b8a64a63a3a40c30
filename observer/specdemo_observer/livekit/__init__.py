"""Records a session of LiveKit Agents.

It listens to the events of the session and of its engines, and reads no OpenTelemetry spans. Those would need
a tracer provider for the whole process, and LiveKit would then serialise the history before every request.
"""

import os

from livekit.agents import AgentSession, __version__

from specdemo_observer.livekit.session import SessionObserver
from specdemo_observer.recording import Recording


def observe(session: AgentSession, path: str | os.PathLike[str], *, words: bool = True) -> Recording:
    """Call it before `session.start`. The file is complete once the session has closed.

    `path` is a file or a folder. Nothing is written over: the result's `path` is the file that was used.
    """
    recording = Recording(path, "livekit", __version__, words=words)
    with recording.guard():
        SessionObserver(session, recording).listen()
    return recording
