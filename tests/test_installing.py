"""What scripts/run does before it starts the demo."""

import venv

import pytest

from scripts import environment
from scripts.environment import Laptop, refusal


@pytest.mark.parametrize(
    "laptop",
    [
        Laptop("Windows", "x64", (3, 14)),
        Laptop("Darwin", "x64", (3, 13), (13,)),
        Laptop("Darwin", "arm64", (3, 14), (14,)),
        Laptop("Linux", "arm64", (3, 11), (2, 28)),
        environment.this_laptop(),
    ],
)
def test_a_laptop_with_wheels_is_accepted(laptop):
    assert refusal(laptop) == ""


@pytest.mark.parametrize(
    ("laptop", "advice"),
    [
        (Laptop("Windows", "x64", (3, 15)), "this is 3.15. Install Python 3.14"),
        (Laptop("Linux", "x64", (3, 10), (2, 35)), "this is 3.10. Install Python 3.14"),
        (Laptop("Darwin", "x64", (3, 14), (15,)), "Install Python 3.13"),
        (Laptop("Darwin", "arm64", (3, 15), (13,)), "Install Python 3.13"),
        (Laptop("Darwin", "arm64", (3, 12), (12,)), "Update macOS"),
        (Laptop("Windows", "arm64", (3, 12)), "the x64 Python"),
        (Laptop("Windows", "32-bit", (3, 12)), "64-bit Python"),
        (Laptop("Linux", "x64", (3, 12)), "musl"),
        (Laptop("Linux", "x64", (3, 12), (2, 17)), "has glibc 2.17"),
        (Laptop("Linux", "x64", (3, 14), (2, 39), is_ordinary_python=False), "free-threaded"),
        (Laptop("FreeBSD", "x64", (3, 12)), "this is FreeBSD"),
    ],
)
def test_any_other_is_told_what_to_do(laptop, advice):
    assert advice in refusal(laptop)


@pytest.fixture
def pip_calls(tmp_path, monkeypatch):
    """Installs into a real .venv in tmp_path. pip is not run: each call is recorded."""
    calls, create = [], venv.create
    monkeypatch.setattr(environment, "ROOT", tmp_path)
    monkeypatch.setattr(environment, "VENV", tmp_path / ".venv")
    monkeypatch.setattr(environment, "PYTHON", tmp_path / ".venv" / "bin" / "python")
    monkeypatch.setattr(
        venv, "create", lambda folder, **options: create(folder, **options | {"with_pip": False})
    )
    monkeypatch.setattr(
        environment, "run", lambda *command, env=None, advice="": env and calls.append((command, env))
    )
    (tmp_path / "requirements.txt").write_text("django", encoding="utf-8")
    return calls


def venv_with(*packages):
    venv.create(environment.VENV, symlinks=True)
    for name in packages:
        (folder := next(environment.VENV.glob("lib/*/site-packages")) / f"{name}-1.dist-info").mkdir()
        (folder / "METADATA").write_text(f"Name: {name}", encoding="utf-8")
    (mark := environment.VENV / "mark").touch()
    return mark


@pytest.mark.parametrize(("packages", "is_kept"), [(["pip", "setuptools"], False), (["pip", "Django"], True)])
def test_only_a_venv_that_pip_did_not_fill_is_made_again(pip_calls, packages, is_kept):
    mark = venv_with(*packages)
    environment.install()
    assert mark.exists() == is_kept and len(pip_calls) == 1


def test_an_unsupported_python_installs_nothing_but_may_start_a_working_venv(pip_calls, monkeypatch):
    monkeypatch.setattr(environment, "this_laptop", lambda: Laptop("Windows", "x64", (3, 15)))
    with pytest.raises(SystemExit, match=r"3\.15"):
        environment.install()
    assert not environment.VENV.exists() and not pip_calls
    venv_with("pip", "Django")
    environment.install()
    environment.install()
    assert len(pip_calls) == 1


def test_an_extra_is_installed_once_and_again_when_it_changes(pip_calls):
    venv_with("pip", "Django")
    for version in (1, 1, 2):
        extras = f'[project.optional-dependencies]\ntest = ["pytest>={version}"]\ntrain = ["torch"]'
        (environment.ROOT / "pyproject.toml").write_text(extras, encoding="utf-8")
        environment.install("test")
    environment.install()
    assert [command[-1] for command, _ in pip_calls] == ["pytest>=1", "pytest>=2"]


def test_pip_keeps_an_http_proxy_and_is_spared_a_socks_one(pip_calls, monkeypatch, capsys):
    monkeypatch.setenv("all_proxy", "socks5://127.0.0.1:1")
    monkeypatch.setenv("HTTPS_PROXY", "http://127.0.0.1:2")
    environment.install()
    ((_, variables),) = pip_calls
    assert "HTTPS_PROXY" in variables
    assert "all_proxy" not in variables
    assert "without all_proxy" in capsys.readouterr().out
