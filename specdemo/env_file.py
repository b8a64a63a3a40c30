import io
import os
from pathlib import Path

from dotenv.parser import parse_stream

from agent.errors import AgentError
from agent.text.files import read_text

LARGEST_BYTES = 100_000


def read_env_file(default: Path) -> None:
    """Adds the file's variables to the environment, whose own values win."""
    named = os.environ.get("SPECDEMO_ENV_FILE")
    file = Path(named) if named else default
    if not named and not file.is_file():
        return
    try:
        bindings = list(parse_stream(io.StringIO(read_text(file, LARGEST_BYTES))))
    except AgentError as error:
        raise SystemExit(str(error)) from None
    for binding in bindings:
        if binding.error or (binding.key and binding.value is None):
            text = binding.original.string  # never shown: it may hold a key
            line = binding.original.line + text[: len(text) - len(text.lstrip())].count("\n")
            raise SystemExit(f"{file}: line {line} is not of the form NAME=value.")
    for name, value in {binding.key: binding.value for binding in bindings}.items():
        if name and value:
            os.environ.setdefault(name, value)
