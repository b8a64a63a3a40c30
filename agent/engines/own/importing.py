"""Imports the code that a setting names, and makes its engine."""

import importlib.util
import inspect
import sys
import threading
import zlib
from importlib import import_module, invalidate_caches
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from agent.engines.own.checks import CHECKS
from agent.engines.own.failures import FAILURES, cause_of
from agent.engines.own.names import Code
from agent.engines.protocols import Worker
from agent.errors import AgentError

# By path and content: a file with several engines runs once, and a corrected one runs again.
_files: dict[tuple[Path, bytes], ModuleType] = {}
_importing = threading.Lock()


def load(kind: str, code: Code, worker: Worker) -> Any:
    """Blocks until the engine is made. It comes back inside the checks of its kind."""
    checked = CHECKS[kind]
    try:
        with _importing:
            module = _run_file(code.file) if code.file else _import(code.module or "")
        engine = _named(module, code.name) if code.name else _only_class(module, checked.method)
        if inspect.isclass(engine) or inspect.isroutine(engine):
            engine = _made_by(engine, worker)
        return checked(engine, code.title)
    except FAILURES as error:
        cause = str(error) if isinstance(error, AgentError) else cause_of(error)
        raise AgentError(
            "%(title)s, named in %(variable)s, does not load: %(cause)s",
            title=code.title,
            variable=code.variable,
            cause=cause,
        ) from error


def _import(name: str) -> ModuleType:
    _search_in(Path.cwd())
    try:
        return import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise  # a module that it imports is missing
        raise AgentError(
            "there is no module %(name)s. Install it, start in its folder, or give its file's path.",
            name=name,
        ) from None


def _run_file(named: str) -> ModuleType:
    file = Path(named).expanduser().resolve()
    if not file.is_file():
        raise AgentError("there is no such file. A relative path starts in the current folder.")
    if (key := (file, file.read_bytes())) not in _files:
        _search_in(file.parent)
        # A name of its own, since the file may be called agent.py or like a library.
        name = f"specdemo_engine_{zlib.crc32(bytes(file))}"
        spec = importlib.util.spec_from_loader(name, SourceFileLoader(name, str(file)))
        assert spec and spec.loader
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        _files[key] = module
    return _files[key]


def _search_in(folder: Path) -> None:
    """Last, so that a file there never replaces a library."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    invalidate_caches()


def _named(module: ModuleType, name: str) -> Any:
    if not hasattr(module, name):
        raise AgentError("it defines no %(name)s.", name=name)
    return getattr(module, name)


def _only_class(module: ModuleType, method: str) -> type:
    own = {
        each for _, each in inspect.getmembers(module, inspect.isclass) if each.__module__ == module.__name__
    }
    found = [each for each in own if hasattr(each, method)]
    if not found:
        raise AgentError("it has no class with a method %(method)s.", method=method)
    if len(found) > 1:
        names = ", ".join(sorted(each.__name__ for each in found))
        raise AgentError(
            "several classes have a method %(method)s. Add a colon and one of %(names)s.",
            method=method,
            names=names,
        )
    return found[0]


def _made_by(make: Any, worker: Worker) -> Any:
    return make(worker=worker) if "worker" in inspect.signature(make).parameters else make()
