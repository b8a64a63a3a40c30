"""How a setting names code: `package.module:Name`, `folder/file.py:Name`, or `folder/file.py` alone."""

import re
from dataclasses import dataclass
from pathlib import PureWindowsPath

from agent.environment import environment

_NAME = r"[^\W\d]\w*"
_FORMS = (
    re.compile(rf"(?P<file>.+\.py)(?::(?P<name>{_NAME}))?", re.I | re.S),
    re.compile(rf"(?P<module>{_NAME}(?:\.\w+)*):(?P<name>{_NAME})"),
)


@dataclass(frozen=True)
class Code:
    variable: str
    file: str | None = None
    module: str | None = None
    name: str | None = None

    @property
    def title(self) -> str:
        """Without folders, because visitors see it."""
        place = PureWindowsPath(self.file).name if self.file else self.module  # it knows both slashes
        return ":".join(filter(None, (place, self.name)))


def code_in(name: str) -> Code | None:
    """The code that an environment variable names. Nothing that a visitor sends may ever become a Code."""
    matches = (form.fullmatch(environment().text(name)) for form in _FORMS)
    return next((Code(name, **match.groupdict()) for match in matches if match), None)
