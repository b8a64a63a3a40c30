"""A speculating voice agent. This file names its public API, and docs/library.md explains it.

Nothing in this package imports Django.
"""

import ast
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from agent.old_names import OldNameFinder

if TYPE_CHECKING:
    from agent.audio.files import read_audio, wav_bytes
    from agent.audio.pcm import HEARING_RATE, SPEAKING_RATE, Samples
    from agent.conversation.machine import Conversation
    from agent.conversation.settings import Settings
    from agent.engines.protocols import (
        Chat,
        EndDetector,
        Engines,
        Job,
        LanguageModel,
        Priority,
        Recogniser,
        Sound,
        Speech,
        TurnSoFar,
        Voice,
        Worker,
    )
    from agent.engines.selection import Selection
    from agent.errors import AgentError, RateLimited
    from agent.live.pool import EnginePool
    from agent.live.replay import replay
    from agent.live.runner import Runner
    from agent.personas.desk import Desk, MemoryRecords, Record, Records
    from agent.personas.facts import Fact, FactSheet
    from agent.personas.menu import Menu
    from agent.personas.persona import Persona
    from agent.personas.registry import BUILT_IN as PERSONAS
    from agent.personas.registry import load_persona
    from agent.personas.slots import ClockTime, Count, Text
    from agent.personas.tools import Tool, cued_by, requested_by
    from agent.personas.values.day import Day
    from agent.personas.values.list_of import ListOf
    from agent.personas.values.name import Name
    from agent.personas.values.number import Number
    from agent.personas.values.quantity import Quantity
    from agent.personas.values.row import RowOf
    from agent.personas.values.yes_no import YesNo
    from agent.prediction.memory import Memory, ShortMemory
    from agent.simulation.scenario import load_scenario, parse_scenario
    from agent.simulation.simulator import simulate
    from agent.text.chat import Message, ToolCall
else:

    def __getattr__(name):
        """Runs one of the imports above when its name is first used, so that the rest cost nothing."""
        for line in ast.walk(ast.parse(Path(__file__).read_bytes())) if name in __all__ else ():
            for imported in line.names if isinstance(line, ast.ImportFrom) else ():
                if name == (imported.asname or imported.name):
                    return getattr(import_module(line.module), imported.name)
        raise AttributeError(f"module 'agent' has no attribute {name!r}")


__all__ = [  # noqa: RUF022 (grouped by topic)
    "Runner", "replay", "Settings", "Conversation", "simulate", "load_scenario", "parse_scenario",
    "Engines", "EnginePool", "Selection", "Recogniser", "LanguageModel", "Voice", "EndDetector", "Worker",
    "Speech", "Chat", "Message", "ToolCall", "Sound", "TurnSoFar", "Job", "Priority",
    "read_audio", "wav_bytes", "Samples", "HEARING_RATE", "SPEAKING_RATE",
    "Persona", "PERSONAS", "load_persona", "Tool", "cued_by", "Desk", "Record", "Records", "MemoryRecords",
    "Memory", "ShortMemory",
    "Menu", "Count", "Number", "YesNo", "ListOf", "ClockTime", "Text",
    "AgentError", "RateLimited", "requested_by", "RowOf", "Quantity", "Name", "Day", "Fact", "FactSheet",
]  # fmt: skip

# ONNX Runtime would keep a device id and report its use to Microsoft. It reads this when it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
sys.meta_path.insert(0, OldNameFinder())
