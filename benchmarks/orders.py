"""How well the cafe takes spoken orders.

python manage.py replay --persona cafe --json SET/*.flac | python -m benchmarks.orders SET/manifest.jsonl

Each line of the manifest has `file` and `slots`, with `coffeeDrink` and perhaps `size` and `roast`.
A clip's order is the last one that was placed.
"""

import json
import sys
from pathlib import Path


def main() -> None:
    clips = map(json.loads, Path(sys.argv[1]).read_text(encoding="utf-8").splitlines())
    labels = {clip["file"]: clip["slots"] for clip in clips}
    reports = [json.loads(line) for line in sys.stdin]
    drinks = orders = repeated = spoken = right = invented = 0
    for report in reports:
        said = labels[Path(report["file"]).name]
        placed = [run for run in report["tools_run"] if run["name"] == "place_order"]
        order = placed[-1]["arguments"] if placed else {}
        orders += bool(placed)
        repeated += len(placed) > 1
        drinks += order.get("drink") == said["coffeeDrink"]
        details = [(order.get(name), said.get(name)) for name in ("size", "roast")]
        spoken += sum(wanted is not None for _, wanted in details)
        right += sum(wanted is not None and got == wanted for got, wanted in details)
        invented += any(got not in (None, wanted) for got, wanted in details)
        if order.get("drink") != said["coffeeDrink"] or any(got != wanted for got, wanted in details):
            print(report["file"], [turn["text"] for turn in report["turns"]], order, said, file=sys.stderr)
    print(f"drinks right: {drinks} of {len(reports)}")
    print(f"spoken sizes and roasts right: {right} of {spoken}")
    print(f"orders with a size or roast that was not said: {invented} of {orders}")
    print(f"clips that placed more than one order: {repeated}")


if __name__ == "__main__":
    main()
