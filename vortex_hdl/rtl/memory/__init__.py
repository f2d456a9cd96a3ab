"""The load-store unit, the caches, local memory and the arbiter."""
