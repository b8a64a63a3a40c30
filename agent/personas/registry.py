"""Finds personas: the built-in ones, and each file in a user's folder."""

import importlib.util
import sys
from collections.abc import Mapping
from importlib.machinery import SourceFileLoader
from pathlib import Path

from agent.errors import AgentError
from agent.personas import assistant, cafe, librarian, restaurant
from agent.personas.persona import Persona

PERSONAS = {module.PERSONA.name: module.PERSONA for module in (assistant, restaurant, cafe, librarian)}


def persona_files(folder: Path) -> list[Path]:
    files = sorted(folder.iterdir()) if folder.is_dir() else []
    return [file for file in files if file.suffix.lower() == ".py" and not file.name.startswith(("_", "."))]


def load_persona(file: str | Path) -> Persona:
    """Runs the file, which must set PERSONA."""
    name = f"specdemo_persona_{Path(file).stem}"
    spec = importlib.util.spec_from_loader(name, SourceFileLoader(name, str(file)))
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
        persona = getattr(module, "PERSONA", None)
        if not isinstance(persona, Persona):
            raise AgentError("it must set PERSONA = Persona(...).")
        for field in ("title", "prompt", "try_saying"):
            if not isinstance(versions := getattr(persona, field), Mapping) or not versions:
                raise AgentError(f'{field} must be by language, like {{"en": "..."}}.')
        if not isinstance(persona.description, Mapping):
            raise AgentError('description must be by language, like {"en": "..."}.')
        suggestions = persona.suggestions
        if not isinstance(suggestions, Mapping) or any(
            isinstance(each, str) for each in suggestions.values()
        ):
            raise AgentError('suggestions must be lists by language, like {"en": ["..."]}.')
        _ = persona.tools  # a badly typed tool should fail now, not in mid-conversation
    except Exception as error:
        cause = error if isinstance(error, AgentError) else f"{type(error).__name__}: {error}"
        raise AgentError(f"The persona {file} does not load: {cause}") from error
    return persona
