"""One workload over a grid of configurations. `docs/sweeps.md` is its manual."""
