"""Every library that is imported is declared, and not left to arrive with another."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest

from tests.support.serving import ROOT

OWN = {"agent", "specdemo", "tests", "scripts", "benchmarks", "environment", "lab", "specdemo_observer"}
# Extras may not be installed.
PROVIDERS = {
    "llama_cpp": ["llama-cpp-python"],
    "pipecat": ["pipecat-ai"],
    "opentelemetry": ["opentelemetry-sdk"],
    "livekit": ["livekit-agents"],
    **packages_distributions(),
}


def canonical(name):
    return re.sub(r"[-_.]+", "-", name).lower()


def declared_in(extras):
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
    lines = [line for extra in extras or listed for line in listed[extra]]
    text = "\n".join([(ROOT / "requirements.txt").read_text("utf-8"), *lines])
    return set(map(canonical, re.findall(r"^[\w.-]+", text, re.M)))


def imports_of(node, *, types):
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and not node.level:
        yield node.module
    elif types or not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imports_of(child, types=types)


@pytest.mark.parametrize("developing", [False, True], ids=["product", "everything"])
def test_every_imported_library_is_declared(developing):
    """The product may not count on the libraries of the tests."""
    folders = ["agent", "specdemo", *(["tests", "scripts", "benchmarks", "lab"] if developing else [])]
    declared, undeclared = declared_in(None if developing else ["deploy", "mcp", "train"]), {}
    for file in (file for folder in folders for file in (ROOT / folder).rglob("*.py")):
        for module in imports_of(ast.parse(file.read_bytes()), types=developing):
            top = module.partition(".")[0]
            providers = set(map(canonical, PROVIDERS.get(top, [top])))
            if top not in OWN and top not in sys.stdlib_module_names and not providers & declared:
                undeclared[top] = str(file.relative_to(ROOT))
    assert undeclared == {}
