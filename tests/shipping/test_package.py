"""The package, installed outside the checkout. Its dependencies are borrowed from the tests' own Python."""

import asyncio
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from hashlib import sha256
from importlib.metadata import distributions

import httpx2
import pytest

from agent.models.store import cache_folder
from tests.support.calling import calling
from tests.support.serving import ROOT, serving

PIP = [sys.executable, "-m", "pip", "--quiet"]
UNTRACKED = shutil.ignore_patterns(".*", "node_modules", "__pycache__", "*.gguf", "tests")


def run(*command, **options):
    subprocess.run([str(part) for part in command], check=True, **options)


def files_in(folder):
    return {file for file in folder.rglob("*") if file.is_file() and "__pycache__" not in file.parts}


def install(way, tmp_path):
    source, prefix = shutil.copytree(ROOT, tmp_path / "source", ignore=UNTRACKED), tmp_path / "installed"
    if way == "wheel":
        run(*PIP, "wheel", "--no-deps", "--wheel-dir", tmp_path, source)
        wanted = next(tmp_path.glob("specdemo-*.whl"))
    else:
        for action in (["init"], ["add", "."], ["commit", "--message", "All"]):
            run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *action, cwd=source)
        wanted = f"git+{source.as_uri()}"
    venv.create(prefix, symlinks=True)
    run(*PIP, "--python", prefix / "bin" / "python", "install", "--no-deps", wanted)
    packages = next(prefix.glob("lib/*/site-packages"))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
    shutil.rmtree(source)
    return prefix, packages


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    return install("wheel", tmp_path_factory.mktemp("wheel"))


def test_installing_from_git_gives_the_same_files_as_the_wheel(installed, tmp_path):
    def contents(packages):
        files = (file for file in files_in(packages) if file.name not in ("RECORD", "direct_url.json"))
        return {file.relative_to(packages): sha256(file.read_bytes()).digest() for file in files}

    prefix, packages = install("git", tmp_path)
    assert contents(packages) == contents(installed[1])
    assert (prefix / "bin" / "specdemo").exists()


def test_the_wheel_has_no_benchmark_stand_in_or_alias(installed):
    prefix, packages = installed
    (package,) = distributions(name="specdemo", path=[str(packages)])
    modules = [file for file in package.files if file.suffix in (".py", ".pth")]
    assert {file.parts[0] for file in modules} == {"agent", "specdemo"}
    assert [file for file in modules if re.search("bench|fuzz|stand_in|test|old_names", str(file))] == []
    # An alias of a module needs an import hook, or a second entry in sys.modules.
    aliases = (
        "import sys; hooks = list(sys.meta_path); import agent, specdemo;"
        "print([hook for hook in sys.meta_path if hook not in hooks],"
        "[name for name, module in sys.modules.items() if name.startswith(('agent.', 'specdemo.'))"
        " and module.__name__ != name])"
    )
    assert subprocess.check_output([prefix / "bin" / "python", "-I", "-c", aliases], text=True) == "[] []\n"


async def ask(url):
    async with calling(url) as call:
        await call.until("ready")
        await call.say()
        return (await call.until("reply_finished"))["heard"]


def test_the_installed_command_does_the_main_job_and_writes_only_to_its_folders(
    installed, tmp_path, monkeypatch
):
    prefix, packages = installed
    (package,) = distributions(name="specdemo", path=[str(packages)])
    listed = [
        line for line in (ROOT / "requirements.txt").read_text("utf-8").splitlines() if line[:1].isalpha()
    ]
    assert len([needed for needed in package.requires if "extra ==" not in needed]) == len(listed)

    home, before = tmp_path / "home", files_in(prefix)
    data = home / ".local" / "share" / "specdemo"
    data.mkdir(parents=True)
    (data / ".env").write_text("SPECDEMO_LOG_LEVEL=warning", encoding="utf-8")
    monkeypatch.chdir(home)
    folders = {
        "HOME": str(home),
        "XDG_DATA_HOME": "",
        "XDG_CACHE_HOME": "",
        "SPECDEMO_CACHE": str(cache_folder()),
    }
    unset = dict.fromkeys(("SPECDEMO_HOME", "SPECDEMO_ENV_FILE", "SPECDEMO_LOG_LEVEL", "PYTHONPATH"), "")
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")  # the server must set it itself
    with (
        serving(
            env=folders | unset, manage=[prefix / "bin" / "specdemo"], log=tmp_path / "server.log"
        ) as server,
        httpx2.Client(
            base_url=server.origin, trust_env=False, headers={"Accept-Language": "zh-CN"}
        ) as browser,
    ):
        server.wait_for_engines()
        assert "Paris" in asyncio.run(ask(server.origin))
        assert "推测生成" in browser.get("/").text
        for path in ("/lessons/wrong-guess/", "/static/js/talk/page.js", "/static/samples/pause.wav"):
            assert browser.get(path).status_code == 200, path
    assert files_in(packages / "specdemo" / "documents" / "built_in") and files_in(
        packages / "agent" / "rag" / "drafter"
    )
    assert files_in(prefix) == before
    assert (data / "specdemo.sqlite3").exists()
    assert files_in(home) == files_in(data)
    assert "Started" not in (tmp_path / "server.log").read_text("utf-8"), (
        "the data folder's .env was not read"
    )
