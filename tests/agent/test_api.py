"""What `from agent import …` offers."""

import pkgutil
import re
import subprocess
import sys

import pytest

import agent
from agent.personas.slots import Slot
from tests.support.serving import ROOT


def test_every_name_imports_and_none_is_also_a_submodule():
    imported = {}
    exec("from agent import *", imported)
    assert imported.keys() - {"__builtins__"} == set(agent.__all__)
    assert not {module.name for module in pkgutil.iter_modules(agent.__path__)} & set(agent.__all__)


def test_an_unknown_name_is_an_import_error():
    with pytest.raises(ImportError, match="Nothing"):
        from agent import Nothing  # noqa: F401


def test_the_docs_list_exactly_the_api():
    page = (ROOT / "docs" / "library.md").read_text(encoding="utf-8")
    cells = re.findall(r"^\|.*\| (`[^:|]*)", page, re.M)
    assert sorted(re.findall(r"`(\w+)`", "".join(cells))) == sorted(agent.__all__)


def test_every_kind_of_tool_parameter_is_offered():
    offered = [getattr(agent, name) for name in agent.__all__]
    built_in = [kind for kind in Slot.__subclasses__() if kind.__module__.startswith("agent.")]
    assert len(built_in) >= 7
    # A Structure stands for part of a JSON schema, so no function's signature has one.
    assert [kind.__name__ for kind in built_in if kind not in offered] == ["Structure"]


@pytest.mark.parametrize("line", ["import agent.conversation.machine", "from agent import Conversation"])
def test_the_machine_loads_only_the_standard_library(line):
    program = f"import sys; before = set(sys.modules); {line}; print(*set(sys.modules) - before)"
    done = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, check=True)
    loaded = {name.partition(".")[0] for name in done.stdout.decode().split()}
    assert loaded - sys.stdlib_module_names == {"agent", "lazy_loader"}
