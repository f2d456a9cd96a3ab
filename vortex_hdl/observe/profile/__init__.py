"""Where the cycles of a run went. `docs/profiling.md` explains the figures."""
