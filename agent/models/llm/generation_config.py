"""A checkpoint's own generation settings.

Only the repetition penalty is followed. Its sampling is not: a kept draft must be the same reply.
"""

from agent.errors import AgentError
from agent.models import store
from agent.models.checkpoint import read_json
from agent.models.llm import adapter

_FILE = "generation_config.json"
_FILES = (f"config.json|{_FILE}",)  # it may be absent


def repetition_penalty_of(source: str, *, download: bool) -> float:
    """1 means none. Without `download`, the settings are read only if they are on disk."""
    source = adapter.base_of(source) or source
    if not (download or store.is_fetched(source, _FILES)):
        return 1
    file = store.fetch(source, _FILES) / _FILE
    penalty = read_json(file).get("repetition_penalty") if file.is_file() else None
    if penalty is None:
        return 1
    if not (isinstance(penalty, int | float) and 0 < penalty < float("inf")):
        raise AgentError("The repetition_penalty in %(path)s must be a number above 0.", path=file)
    return penalty
