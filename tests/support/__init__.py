"""What the tests and the benchmarks share: real servers and browsers, and stand-ins for hosted services."""
