import io
import os
import re
from pathlib import Path

from dotenv.parser import parse_stream

from agent.environment import PATH_VARIABLES, environment
from agent.errors import AgentError
from agent.text.files import read_text

LARGEST_BYTES = 100_000
_LIBRARIES_PATH_VARIABLES = ("HF_HOME", "SSL_CERT_FILE", "SSL_CERT_DIR", "TMPDIR", "TEMP", "TMP")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def read_env_file(default: Path) -> None:
    """Adds the file's variables to the environment, whose own values win."""
    file = environment().env_file or default
    if not environment().env_file and not file.is_file():
        return
    bindings = list(parse_stream(io.StringIO(read_text(file, LARGEST_BYTES))))
    for binding in bindings:
        if binding.error or (binding.key and binding.value is None):
            text = binding.original.string  # never shown: it may hold a key
            line = binding.original.line + text[: len(text) - len(text.lstrip())].count("\n")
            raise AgentError(f"{file}: line {line} is not of the form NAME=value.")
    for name, value in {binding.key: binding.value for binding in bindings}.items():
        if name and value and name not in os.environ:
            if name in (*PATH_VARIABLES, *_LIBRARIES_PATH_VARIABLES) and _CONTROL_CHARACTER.search(value):
                raise AgentError(
                    f"{file}: {name} has a control character. "
                    "In double quotes, \\t is a tab and \\n a new line. "
                    f"Write the path without quotes, as in {name}=C:\\temp\\new, or with forward slashes."
                )
            try:
                os.environ[name] = value
            except ValueError:  # a zero byte, or a letter that the locale lacks
                raise AgentError(f"{file}: {name} has a character that this system cannot store.") from None
