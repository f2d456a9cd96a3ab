"""Finds or installs the outside tools, and compiles device programs with them."""
