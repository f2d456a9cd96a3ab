"""docs/configuration.md lists what `Config` has. Run this file to print its table."""

import dataclasses

from tests.support import ROOT
from vortex_hdl.config import PRESETS, Config

PAGE = ROOT / "docs" / "configuration.md"


def table():
    rows = ["| field | default | values | meaning |", "|---|---|---|---|"]
    for spec in dataclasses.fields(Config):
        values = spec.metadata.get("values", "true, false")
        if "range" in spec.metadata:
            low, high = spec.metadata["range"]
            values = f"{'0, or ' * (spec.default == 0 < low)}{low} to {high}"
            values += ", a power of two" * spec.metadata["power_of_two"]
        default = str(spec.default).lower() or "none"
        rows.append(f"| `{spec.name}` | {default} | {values} | {spec.metadata['doc']} |")
    return "\n".join(rows)


def test_the_page_lists_every_field_as_it_is():
    assert table() in PAGE.read_text()


def test_the_page_gives_every_preset_its_shape():
    for name in PRESETS:
        config = Config.preset(name)
        assert f"| `{name}` | {config.cores} x {config.warps} x {config.threads} |" in PAGE.read_text()


if __name__ == "__main__":
    print(table())
