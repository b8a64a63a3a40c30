"""Checks that the requirements resolve to wheels on each platform and Python, and prints a table.

    python -m scripts.wheels [EXTRA ...]

It needs uv (`pip install uv`), and downloads only metadata. It fails if the installer accepts a laptop that
has no wheels, refuses one that has them, or if pip would choose a release that it has to compile.
"""

import argparse
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product

from scripts.environment import (
    BIN,
    NEWEST_PYTHON,
    OLDEST_GLIBC,
    OLDEST_MACOS,
    OLDEST_PYTHON,
    ROOT,
    Laptop,
    refusal,
    requirements_of,
)

_MANYLINUX = "manylinux_{}_{}".format(*OLDEST_GLIBC)
# For each: uv's name for it, and the system, processor and release as the installer sees them.
PLATFORMS = {
    "Windows x64": ("x86_64-pc-windows-msvc", "Windows", "x64", ()),
    "macOS 13 Intel": ("x86_64-apple-darwin", "Darwin", "x64", OLDEST_MACOS),
    "macOS 15 Intel": ("x86_64-apple-darwin", "Darwin", "x64", (15,)),
    "macOS 13 ARM": ("aarch64-apple-darwin", "Darwin", "arm64", OLDEST_MACOS),
    "macOS 14 ARM": ("aarch64-apple-darwin", "Darwin", "arm64", (14,)),
    "Linux x64": (f"x86_64-{_MANYLINUX}", "Linux", "x64", OLDEST_GLIBC),
    "Linux ARM": (f"aarch64-{_MANYLINUX}", "Linux", "arm64", OLDEST_GLIBC),
}
PYTHONS = [(3, minor) for minor in range(OLDEST_PYTHON[1], NEWEST_PYTHON[1] + 1)]
WHEELS, REFUSED, WRONG = "wheels", "refused", "WRONG"


def check(uv: str, more: list[str], name: str, python: tuple[int, int]) -> tuple[str, str]:
    """The table's cell, and the reason if it is not WHEELS."""
    target, system, processor, release = PLATFORMS[name]
    files = [str(ROOT / "requirements.txt"), "-"]  # the extras' lines come on standard input
    command = [uv, "pip", "compile", *files, "--quiet", "--no-header", "--no-annotate"]
    command += [f"--python-platform={target}", "--python-version={}.{}".format(*python)]
    env = os.environ | ({"MACOSX_DEPLOYMENT_TARGET": f"{release[0]}.0"} if system == "Darwin" else {})

    def resolve(*options: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [*command, *options], input="\n".join(more), env=env, capture_output=True, encoding="utf-8"
        )

    wheels, refused = resolve("--only-binary=:all:"), refusal(Laptop(system, processor, python, release))
    if wheels.returncode:
        reason = " ".join(wheels.stderr.partition("hint:")[0].split())
        return REFUSED if refused and "No solution" in reason else WRONG, reason  # or the index is down
    if refused:
        return WRONG, f"There are wheels, but the installer says: {refused}"
    newest = resolve()  # what a plain `pip install` chooses
    if compiled := sorted(set(newest.stdout.split()) - set(wheels.stdout.split())):
        return WRONG, f"A plain pip install would choose {', '.join(compiled)}. Add an upper bound."
    return (WRONG, " ".join(newest.stderr.split())) if newest.returncode else (WHEELS, "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("extras", nargs="*", metavar="EXTRA", help="of pyproject.toml, such as deploy")
    more = requirements_of(*parser.parse_args().extras)
    if not (uv := shutil.which("uv") or shutil.which("uv", path=BIN)):
        sys.exit("This needs uv: pip install uv")
    pairs = list(product(PLATFORMS, PYTHONS))
    with ThreadPoolExecutor(4) as pool:
        results = dict(zip(pairs, pool.map(lambda pair: check(uv, more, *pair), pairs), strict=True))
    print(" " * 16, *(f"3.{minor:<6}" for _, minor in PYTHONS))
    for name in PLATFORMS:
        print(f"{name:16}", *(f"{results[name, python][0]:8}" for python in PYTHONS))
    for (name, (_, minor)), (_, reason) in results.items():
        if reason:
            print(f"\n{name}, Python 3.{minor}: {reason}")
    sys.exit(any(cell == WRONG for cell, _ in results.values()))


if __name__ == "__main__":
    main()
