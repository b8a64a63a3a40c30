"""Creates .venv and installs the requirements.

Standard library only, since nothing else is installed yet. Old Pythons must get as far as being refused.
"""

import hashlib
import os
import platform
import re
import signal
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = BIN / ("python.exe" if os.name == "nt" else "python")
PEERS = VENV / "peers"
PEERS_PYTHON = PEERS / PYTHON.relative_to(VENV)

OLDEST_PYTHON, NEWEST_PYTHON = (3, 11), (3, 14)
OLDEST_MACOS, OLDEST_GLIBC = (13,), (2, 28)
_WINDOWS_PATH_LIMIT, _LONGEST_INSTALLED_PATH = 259, 135  # the second is of a file of onnx, inside .venv
_LIST_PACKAGES = (
    "import importlib.metadata as m; print(*(each.metadata['Name'] for each in m.distributions()))"
)
_FIND_PACKAGES = "import sysconfig; print(sysconfig.get_path('purelib'))"
_LIST_EXTRAS = (
    "import sys, tomllib; extras = tomllib.load(open('pyproject.toml', 'rb'))['project']"
    "['optional-dependencies']; print(*(line for name in sys.argv[1:] for line in extras[name]), sep='\\n')"
)


class Laptop(NamedTuple):
    """What decides which wheels fit."""

    system: str  # as platform.system() gives it
    processor: str  # the one that this Python is built for: x64, arm64 or another name
    python: "tuple[int, ...]"
    release: "tuple[int, ...]" = ()  # of macOS, or of glibc on Linux
    is_ordinary_python: bool = True  # CPython, with the GIL


def this_laptop() -> Laptop:
    system = platform.system()
    # On Windows, platform.machine() names the real processor even when Python runs in emulation.
    name = sysconfig.get_platform().partition("-")[2] if system == "Windows" else platform.machine()
    names = {"amd64": "x64", "x86_64": "x64", "aarch64": "arm64"}
    release = ()
    if system == "Darwin":  # some Pythons are told that every macOS is 10.16. The kernel's number is true
        release = (_numbers(platform.release())[0] - 9,)  # too low from macOS 26 on, which does no harm
    elif system == "Linux" and platform.libc_ver()[0] == "glibc":
        release = _numbers(platform.libc_ver()[1])
    return Laptop(
        system,
        names.get(name, name) if sys.maxsize > 2**32 else "32-bit",
        sys.version_info[:2],
        release,
        sys.implementation.name == "cpython" and not sysconfig.get_config_var("Py_GIL_DISABLED"),
    )


def refusal(laptop: Laptop) -> str:
    """Why some library has no wheel for `laptop`, and what to do. Empty if all of them have one."""
    system, processor, python, release, is_ordinary_python = laptop
    if system not in ("Windows", "Darwin", "Linux"):
        return f"specdemo needs Windows, macOS or Linux, and this is {system}. Use another computer."
    if system == "Darwin" and release < OLDEST_MACOS:
        return "specdemo needs macOS 13 or later. Update macOS, or use another computer."
    if system == "Linux" and release < OLDEST_GLIBC:
        found = f"glibc {_dotted(release)}" if release else "another C library, such as musl"
        return (
            f"specdemo needs glibc 2.28 or later, and this Linux has {found}. Use Debian 12 or Ubuntu 24.04."
        )
    if system == "Windows" and processor == "arm64":
        return "On Windows on ARM, specdemo needs the x64 Python. Install that from python.org, and use it."
    if processor not in ("x64", "arm64"):
        return f"specdemo needs a 64-bit Python for x64 or ARM, and this one is {processor}. Install one."
    # ONNX Runtime dropped these Macs before it had a wheel for 3.14.
    is_older_mac = system == "Darwin" and (processor == "x64" or release < (14,))
    newest = (3, 13) if is_older_mac else NEWEST_PYTHON
    advice = f"Install Python {_dotted(newest)} from python.org or your package manager, and use it."
    if not OLDEST_PYTHON <= python <= newest:
        where = " on an Intel Mac or macOS 13" if is_older_mac else ""
        wanted = f"{_dotted(OLDEST_PYTHON)} to {_dotted(newest)}{where}"
        return f"specdemo needs Python {wanted}, and this is {_dotted(python)}. {advice}"
    if not is_ordinary_python:
        return f"specdemo needs the standard Python, not a free-threaded one or PyPy. {advice}"
    return ""


def check_laptop() -> None:
    """Exits with one line, before anything is downloaded, if pip would fail or start to compile."""
    reason = refusal(this_laptop())
    if reason and not os.environ.get("SPECDEMO_ANY_PLATFORM"):
        sys.exit(reason)


def run(*command: "str | Path", env: "dict[str, str] | None" = None, advice: str = "") -> None:
    """Exits with the command's status if it fails."""
    process = subprocess.Popen([str(part) for part in command], cwd=ROOT, env=env)
    signal.signal(signal.SIGTERM, lambda *_: process.terminate())
    try:
        status = process.wait()
    except KeyboardInterrupt:  # the command got it too, and is stopping
        sys.exit(process.wait())
    if status:
        if advice:
            print(advice, file=sys.stderr)
        sys.exit(status)


def install(*extras: str) -> None:
    """Installs requirements.txt and these extras. When they are already there, it needs no network."""
    if not _is_filled():  # so nothing is lost, and it may belong to a Python for which pip failed
        check_laptop()
        _check_path_length()
        print("Making .venv", flush=True)
        try:
            venv.create(VENV, with_pip=True, clear=True, symlinks=os.name != "nt")
        except (OSError, ValueError, subprocess.CalledProcessError, SystemExit) as error:
            sys.exit(f"Could not make .venv ({error}). On Debian or Ubuntu: sudo apt install python3-venv")
    more = requirements_of(*extras)
    lists = [(ROOT / "requirements.txt").read_bytes(), *(line.encode() for line in more)]
    receipts = [VENV / f"installed-{hashlib.sha256(text).hexdigest()[:16]}" for text in lists]
    if not all(receipt.exists() for receipt in receipts):
        print(f"Installing {', '.join(['requirements.txt', *extras])}", flush=True)
        if "pip" not in _packages():  # uv makes a .venv without it
            run(PYTHON, "-m", "ensurepip")
        options = ["--prefer-binary", "--requirement=requirements.txt", *more]
        advice = "pip failed. Check the network and start again."
        if _is_filled():
            advice += " To change to another Python, delete .venv first."
        run(PYTHON, "-m", "pip", "install", *options, env=_without_socks_proxies(), advice=advice)
        for receipt in receipts:
            receipt.touch()


def install_peers() -> None:
    """Pipecat needs older libraries than ours, so the frameworks get an environment that lies over .venv."""
    wanted = requirements_of("peers")
    receipt = PEERS / f"installed-{hashlib.sha256(' '.join(wanted).encode()).hexdigest()[:16]}"
    if not receipt.exists():
        print("Installing LiveKit Agents and Pipecat", flush=True)
        run(PYTHON, "-m", "venv", "--clear", "--without-pip", PEERS)
        ours, theirs = (
            subprocess.check_output([str(python), "-I", "-c", _FIND_PACKAGES], text=True).strip()
            for python in (PYTHON, PEERS_PYTHON)
        )
        Path(theirs, "specdemo.pth").write_text(f"import site; site.addsitedir({ours!a})\n", "ascii")
        options = ["--prefer-binary", "--no-warn-conflicts", *wanted]
        run(PEERS_PYTHON, "-m", "pip", "install", *options, env=_without_socks_proxies())
        receipt.touch()


def requirements_of(*extras: str) -> "list[str]":
    """The Python of .venv reads pyproject.toml, since the one that runs this may have no tomllib."""
    command = [str(PYTHON), "-I", "-c", _LIST_EXTRAS, *extras]
    return subprocess.check_output(command, cwd=ROOT, text=True).splitlines() if extras else []


def _is_filled() -> bool:
    """False for a .venv that is missing, was interrupted, or whose Python has gone."""
    packages = _packages()
    return bool(packages - {"pip", "setuptools", "wheel"} or (packages and list(VENV.glob("installed-*"))))


def _packages() -> "set[str]":
    try:
        listing = subprocess.check_output(
            [str(PYTHON), "-I", "-c", _LIST_PACKAGES], stderr=subprocess.DEVNULL
        )
    except (OSError, subprocess.CalledProcessError):
        return set()
    return set(listing.decode().split())


def _check_path_length() -> None:
    if sys.platform == "win32" and len(str(VENV)) + _LONGEST_INSTALLED_PATH > _WINDOWS_PATH_LIMIT:
        import ctypes

        if not ctypes.windll.ntdll.RtlAreLongPathsEnabled() & 0xFF:  # it returns one byte
            sys.exit(
                "This folder's path is too long for Windows. Move it to a short one, such as C:\\specdemo."
            )


def _without_socks_proxies() -> "dict[str, str]":
    """The environment for pip, which fails on a SOCKS proxy without trying to connect."""
    socks = [
        n for n, value in os.environ.items() if re.match(r"(?i)(https?|all)_proxy=socks", f"{n}={value}")
    ]
    if socks:
        print(f"pip cannot use a SOCKS proxy, so it runs without {', '.join(socks)}.", flush=True)
    return {name: value for name, value in os.environ.items() if name not in socks}


def _numbers(version: str) -> "tuple[int, ...]":
    return tuple(map(int, re.findall(r"\d+", version)))


def _dotted(version: "tuple[int, ...]") -> str:
    return ".".join(map(str, version))
