"""Loads and calls a student's code. Whatever it raises becomes a Mistake with a line of the student's own."""

import inspect
import io
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from difflib import get_close_matches
from types import FrameType, ModuleType
from typing import Any

from lab.grader.api import Agent
from lab.grader.findings import Mistake, printable

FILE = "<homework>"  # the name of the student's code in a stack
METHODS = {"start": ("agent",), "check": ("agent",), "keep": ()}
MOST_PRINTED = 20_000  # characters in one run


class Printed(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: max(0, MOST_PRINTED - self.tell())])
        return len(text)


class Student:
    """A fresh copy of the student's file, so that one run leaves nothing behind for the next."""

    def __init__(self, source: str) -> None:
        self.printed = Printed()
        self._source = source
        self._drafter: Any = None

    def load(self) -> None:
        module = sys.modules["homework"] = ModuleType("homework")  # dataclasses look for it there
        with self._running():
            exec(compile(self._source, FILE, "exec"), vars(module))
            if not inspect.isclass(drafter_class := getattr(module, "Drafter", None)):
                raise Mistake("no_class")
            self._drafter = drafter_class()
            for name in METHODS:
                self._check_method(name)

    def call(self, name: str, *arguments: Agent) -> Any:
        with self._running(self.line_of(name)):
            return getattr(self._drafter, name)(*arguments)

    def line_of(self, method: str) -> int | None:
        code = getattr(getattr(type(self._drafter), method, None), "__code__", None)
        return code.co_firstlineno if code and code.co_filename == FILE else None

    def _check_method(self, name: str) -> None:
        header = f"def {name}({', '.join(('self', *METHODS[name]))}):"
        if not callable(method := getattr(self._drafter, name, None)):
            similar = get_close_matches(name, set(vars(type(self._drafter))) - set(METHODS), 1)
            raise Mistake("no_method", self.line_of(similar[0]) if similar else None, header=header)
        try:
            inspect.signature(method).bind(*METHODS[name])
        except (TypeError, ValueError):
            raise Mistake("wrong_parameters", self.line_of(name), header=header) from None

    @contextmanager
    def _running(self, line: int | None = None) -> Iterator[None]:
        try:
            with redirect_stdout(self.printed), redirect_stderr(self.printed):
                yield
        except BaseException as error:  # also sys.exit()
            mistake = error if isinstance(error, Mistake) else _explained(error)
            lines = _own_lines(traceback.walk_tb(error.__traceback__)) or [line]
            # A broken rule is decided in `start` or `check`. Any other error is where Python raised it.
            found, place = mistake.finding, lines[0] if mistake is error else lines[-1]
            raise Mistake(found.kind, found.line or place, **found.details) from None


def running_line() -> int | None:
    """The line of the student's `start`, `check` or `keep` that is running now."""
    lines = _own_lines(traceback.walk_stack(inspect.currentframe()))
    return lines[-1] if lines else None


def _own_lines(frames: Iterable[tuple[FrameType, int]]) -> list[int | None]:
    return [line for frame, line in frames if frame.f_code.co_filename == FILE]


def _explained(error: BaseException) -> Mistake:
    if isinstance(error, SyntaxError):
        kind = "indentation" if isinstance(error, IndentationError) else "syntax"
        kind = "wide_character" if error.msg.startswith("invalid character") else kind
        return Mistake(kind, error.lineno if error.filename == FILE else None, error=printable(error.msg))
    text = printable(f"{type(error).__name__}: {error}".removesuffix(": "))
    if isinstance(error, AttributeError) and error.name and error.obj is None:
        return Mistake("none", error=text)
    if similar := _similar_name(error):
        return Mistake("misspelt", error=text, name=similar)
    return Mistake("exception", error=text)


def _similar_name(error: BaseException) -> str | None:
    if isinstance(error, NameError) and error.name in (*vars(Agent), *Agent.__annotations__):
        return f"agent.{error.name}"
    if isinstance(error, AttributeError) and error.name:
        public = [name for name in dir(error.obj) if not name.startswith("_")]
        return next(iter(get_close_matches(error.name, public, 1)), None)
    return None
