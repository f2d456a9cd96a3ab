"""What watches a run: traces, profiles and the lock-step check."""
