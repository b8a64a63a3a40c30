"""The servers that people run themselves, and how each is made to parse tool calls."""

import re
from contextlib import suppress
from typing import NamedTuple

import httpx2

from agent.engines.hosted.openai_service import Service


class Server(NamedTuple):
    name: str
    for_tools: str


# By the owner that each gives its models in /v1/models.
SERVERS = {
    "vllm": Server("vLLM", "start it with --enable-auto-tool-choice and the model's --tool-call-parser"),
    "llamacpp": Server(
        "llama.cpp", "start it with --jinja, and a model or a --chat-template-file whose template has tools"
    ),
    "library": Server("Ollama", "choose a model for which `ollama show` lists tools"),
    "sglang": Server("SGLang", "start it with the model's --tool-call-parser"),
}


async def identify(service: Service) -> Server | None:
    with suppress(Exception):  # the real request will meet the same fault, and report it
        listed = await service.client.get(
            "/models", cast_to=httpx2.Response, options={"timeout": service.stall_s}
        )
        models = listed.json()["data"]
        if models and all(map(_is_named_as_by_ollama, models)):
            return SERVERS["library"]
        return next(SERVERS[owner] for m in models if (owner := m["owned_by"]) in SERVERS)
    return None


def _is_named_as_by_ollama(model: dict[str, str]) -> bool:
    """A model from outside Ollama's library is [host/]namespace/name:tag, and that namespace is its owner."""
    return bool(re.fullmatch(rf"(.+/)?{re.escape(model['owned_by'])}/[^/]+:[^/]+", model["id"]))
