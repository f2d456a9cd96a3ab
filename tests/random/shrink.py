"""Makes a failing trial small, by leaving out pieces for as long as it still fails."""

import time

_PLAIN_OPTIONS = {
    "false_start": 0,
    "state_seed": None,
    "jitter_seed": None,
    "memory_bandwidth": 64,
    "memory_latency": 20,
}


def shrink(trial, fails, seconds=60):
    """Changes `trial` in place. `fails(trial)` says whether it still shows the failure."""
    deadline = time.monotonic() + seconds

    def attempt(container, key, replacement):
        """Keeps the replacement if the trial fails with it."""
        if time.monotonic() > deadline:
            return False
        original, container[key] = container[key], replacement
        try:
            trial.words()
        except LookupError:
            pass
        else:
            if fails(trial):
                return True
        if isinstance(key, slice):
            key = slice(key.start, key.start + len(replacement))
        container[key] = original
        return False

    def reduce(body):
        changed, width = False, len(body)
        while width:
            start = 0
            while start < len(body):
                if attempt(body, slice(start, start + width), []):
                    changed = True
                else:
                    start += width
            width = min(width, len(body)) // 2
        for node in body.copy():
            index, inner = body.index(node), [child for nodes in node.bodies for child in nodes]
            if inner and node.transparent and attempt(body, slice(index, index + 1), inner):
                changed = True
            else:
                changed |= any([reduce(nodes) for nodes in node.bodies])
        return changed

    def simplify_options():
        unusual = [(name, value) for name, value in _PLAIN_OPTIONS.items() if trial.options[name] != value]
        return any([attempt(trial.options, name, value) for name, value in unusual])

    while any([simplify_options(), *map(reduce, trial.program.bodies)]):
        pass
