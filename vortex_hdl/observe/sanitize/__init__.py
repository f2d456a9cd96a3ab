"""Finds races, uninitialised values, stray accesses and broken barriers while the model runs a program."""
