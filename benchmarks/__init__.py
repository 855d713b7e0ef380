"""Run with ``python -m benchmarks``. docs/reference/benchmarks.md gives the method and the figures."""
