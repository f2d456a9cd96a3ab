"""Reads `mutants.toml`."""

import tomllib
from pathlib import Path
from typing import NamedTuple


class Mutant(NamedTuple):
    name: str
    file: str
    old: str
    new: str
    test: str

    def path(self, tree):
        return tree / "vortex_hdl" / "rtl" / self.file

    def __str__(self):
        return f"{self.file}: {self.name}"


_TABLE = tomllib.loads(Path(__file__).with_name("mutants.toml").read_text())
MUTANTS = [Mutant(name, **fields) for name, fields in _TABLE.items()]
