"""Building blocks that know nothing of a GPU: RAMs, queues and operations on bits."""
