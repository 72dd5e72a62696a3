"""Benchmarks. Each compares things that it ran side by side, and exits with 1 if it misses a target."""
