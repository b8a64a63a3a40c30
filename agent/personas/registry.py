"""Finds personas: the built-in ones, and each file in a user's folder."""

import importlib.util
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from pathlib import Path

from agent.errors import AgentError, Phrase
from agent.personas import assistant, cafe, librarian, restaurant
from agent.personas.persona import Persona
from agent.personas.toml_file import read_persona

FORECASTER = Path(__file__).with_name("forecaster.toml")
PERSONAS = {module.PERSONA.name: module.PERSONA for module in (assistant, restaurant, cafe, librarian)}
PERSONAS[FORECASTER.stem] = read_persona(FORECASTER)
_NO_PERSONAS = ("_", ".", "~", "readme", "desktop.ini", "thumbs.db")  # how their names start


def persona_files(folder: Path) -> list[Path]:
    """Also those in a form that is not read, so that loading them says so."""
    files = sorted(folder.iterdir()) if folder.is_dir() else []
    files = [file for file in files if not file.is_dir() and not file.name.lower().startswith(_NO_PERSONAS)]
    servers = {part for file in files if file.suffix.lower() == ".toml" for part in _server_files(file)}
    return [file for file in files if os.path.realpath(file) not in servers]


def _server_files(file: Path) -> set[str]:
    """An MCP server's script may lie beside its persona. If it were run as one, it would never return."""
    with suppress(Exception):  # loading the file says what is wrong with it
        if server := read_persona(file).server:
            words = (server.settings.command, *server.settings.args)
            return {os.path.realpath(file.parent / word) for word in words}
    return set()


def load_persona(file: str | Path) -> Persona:
    """Reads a .toml file, or runs a Python file, which must set PERSONA."""
    file = Path(file)
    try:
        if file.suffix.lower() not in (".py", ".toml"):
            raise AgentError(
                Phrase("Only .toml and .py files are read. To skip a file, start its name with _.")
            )
        return read_persona(file) if file.suffix.lower() == ".toml" else _run(file)
    except Exception as error:
        cause = error if isinstance(error, AgentError) else f"{type(error).__name__}: {error}"
        raise AgentError(
            Phrase("The persona %(file)s does not load: %(cause)s", file=file, cause=cause)
        ) from error


def _run(file: Path) -> Persona:
    name = f"specdemo_persona_{file.stem}"
    spec = importlib.util.spec_from_loader(name, SourceFileLoader(name, str(file)))
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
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
    if not isinstance(suggestions, Mapping) or any(isinstance(each, str) for each in suggestions.values()):
        raise AgentError('suggestions must be lists by language, like {"en": ["..."]}.')
    _ = persona.tools  # a badly typed tool should fail now, not in mid-conversation
    return persona
