"""Single measurements. Each runs in a checkout as `python -m benchmarks.NAME`, and is not in the wheel."""
