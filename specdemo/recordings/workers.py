"""Each has a worker of its own: after a Save someone is waiting to talk, and a call can take a minute."""

from specdemo.serving.worker import Worker

saves = Worker("agent.recordings.stored")
imports_and_exports = Worker("agent.recordings.stored")
calls = Worker("agent.recordings.calls.stored")
