"""Serves GDB's remote protocol for the model. Each lane is one of its threads."""
