"""Holds an outside suite's results to `expected_failures.toml`."""

import tomllib
from fnmatch import fnmatchcase
from pathlib import Path

LIST = Path(__file__).with_name("expected_failures.toml")


def surprises(suite, results):
    """The tests that did not pass and are not listed, or that passed and are."""
    patterns = [pattern for entry in tomllib.loads(LIST.read_text())[suite] for pattern in entry["tests"]]
    listed = {name for name in results if any(fnmatchcase(name, pattern) for pattern in patterns)}
    return {name: result for name, result in results.items() if (result == "pass") == (name in listed)}
