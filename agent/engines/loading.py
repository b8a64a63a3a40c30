"""Loads an engine from the module that its row names, or from the user's own code.

A module is imported only here: its libraries take seconds to load, and most runs need only some.
"""

from importlib import import_module
from typing import Any

from agent.engines.protocols import Worker
from agent.engines.selection import DETECTOR, Spec, own_hosts
from agent.models.progress import OnProgress, Progress


def is_downloaded(spec: Spec) -> bool:
    """A module without `is_downloaded` has no download to ask the user about."""
    module = import_module(spec.row.module)
    return not hasattr(module, "is_downloaded") or bool(module.is_downloaded(spec.model))


def load(spec: Spec, worker: Worker, on_progress: OnProgress) -> Any:
    """Blocks until the engine is ready to use."""
    if spec.code:
        engine = import_module("agent.engines.own.importing").load(spec.kind, spec.code, worker)
        if engine.sends_to:
            own_hosts[spec] = engine.sends_to
    else:
        module = "agent.engines.local.smart_turn" if spec.kind == DETECTOR else spec.row.module
        engine = import_module(module).load(spec.model, worker, on_progress)
    on_progress(Progress(spec.model, "ready"))
    return engine
