"""Stand-in servers and users, for the benchmarks and the tests."""
