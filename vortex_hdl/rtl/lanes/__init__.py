"""The execution units, one copy to a lane."""
