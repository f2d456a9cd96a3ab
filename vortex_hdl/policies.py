"""What a user's own warp scheduler, replacement policy or prefetcher is built from: see docs/policies.md."""

from .rtl.policy import Counter, Prefetcher, Replacement, Scheduler

__all__ = ["Counter", "Prefetcher", "Replacement", "Scheduler"]
