"""The benchmark: docs/benchmarks.md describes its method and options."""
