"""The benchmarks: their inputs and expected results, the rows that are run, and the report."""
