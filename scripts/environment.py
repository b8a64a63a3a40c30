"""Creates .venv and installs the requirements. Standard library only, since nothing else is installed yet."""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = BIN / ("python.exe" if os.name == "nt" else "python")


def run(*command: "str | Path") -> None:
    """Exits with the command's status if it fails."""
    process = subprocess.Popen([str(part) for part in command], cwd=ROOT)
    signal.signal(signal.SIGTERM, lambda *_: process.terminate())
    try:
        status = process.wait()
    except KeyboardInterrupt:  # the command got it too, and is stopping
        sys.exit(process.wait())
    if status:
        sys.exit(status)


def install(*requirement_files: str) -> None:
    """Does nothing, and needs no network, when these lists are already installed."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"specdemo needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    if not _has_pip():
        print("Making .venv", flush=True)
        try:
            venv.create(VENV, with_pip=True, clear=True, symlinks=os.name != "nt")
        except (OSError, subprocess.CalledProcessError, SystemExit) as error:
            sys.exit(f"Could not make .venv ({error}). On Debian or Ubuntu: sudo apt install python3-venv")
    lists = [ROOT / name for name in requirement_files]
    receipts = [VENV / f"installed-{hashlib.sha256(file.read_bytes()).hexdigest()[:16]}" for file in lists]
    if not all(receipt.exists() for receipt in receipts):
        print(f"Installing {', '.join(requirement_files)}", flush=True)
        run(PYTHON, "-m", "pip", "install", *(f"--requirement={file}" for file in lists))
        for receipt in receipts:
            receipt.touch()


def _has_pip() -> bool:
    """False too for a .venv that was interrupted, or whose Python has gone."""
    return (
        PYTHON.exists() and subprocess.run([PYTHON, "-c", "import pip"], capture_output=True).returncode == 0
    )
