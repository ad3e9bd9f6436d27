"""A synthetic corpus for the demo, the tests and the benchmarks."""
