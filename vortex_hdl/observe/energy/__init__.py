"""The energy of a run, from counted events and a table of their costs. `docs/energy.md` is the manual."""
