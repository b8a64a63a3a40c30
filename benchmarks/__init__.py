"""`python -m benchmarks.NAME` runs specdemo/bench/scripts/NAME.py."""

from specdemo.bench import scripts

__path__ = scripts.__path__
