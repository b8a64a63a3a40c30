"""A Save has a worker of its own: someone is waiting to go on talking, and an import can take long."""

from specdemo.serving.worker import Worker

saves = Worker("agent.recordings.stored")
imports_and_exports = Worker("agent.recordings.stored")
