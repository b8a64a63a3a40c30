"""The parts of `bench load`. Each starts its own servers, on loopback, and returns its figures."""
