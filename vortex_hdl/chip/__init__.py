"""The GPU as a chip, before layout: its area and clock in a cell library. `docs/chip.md` is the manual."""
