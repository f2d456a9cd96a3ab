"""Random C functions with awkward control flow, each with the same function in Python."""

import random
from functools import partial

WORD = 0xFFFF_FFFF


def _mix(value, constant):
    return (value * 1664525 + constant ^ value >> 13) & WORD


class GotoGraph:
    """Blocks that go anywhere, by `if`, `switch` or a table of labels. Most such graphs are irreducible."""

    STEPS = 40

    def __init__(self, seed):
        rng = random.Random(seed)
        count = rng.randrange(3, 14)
        kinds = ["goto", "if", "if", "if", "switch"] + ["computed"] * (seed % 3 == 0)
        ways = {"goto": 1, "if": 2, "switch": 8, "computed": 4}
        self.blocks = [
            (kind, rng.getrandbits(31), [rng.randrange(count) for _ in range(ways[kind])])
            for kind in rng.choices(kinds, k=count)
        ]

    def c(self):
        lines = [f"int steps = {self.STEPS};"]
        for index, (kind, constant, targets) in enumerate(self.blocks):
            lines.append(f"b{index}: x = MIX(x, {constant}u); if (!--steps) return x + {index};")
            choice = f"(x >> 8) % {len(targets)}"
            if kind == "computed":
                labels = ", ".join(f"&&b{target}" for target in targets)
                lines.append(f"static void *const t{index}[] = {{{labels}}}; goto *t{index}[{choice}];")
            elif kind == "switch":
                cases = " ".join(f"case {way}: goto b{target};" for way, target in enumerate(targets))
                lines.append(f"switch ({choice}) {{ {cases} }}")
            else:
                lines.append(f"if ({choice}) goto b{targets[-1]}; goto b{targets[0]};")
        return "\n".join(lines)

    def __call__(self, x):
        index = 0
        for steps in reversed(range(self.STEPS)):
            _, constant, targets = self.blocks[index]
            x = _mix(x, constant)
            if steps:
                index = targets[(x >> 8) % len(targets)]
        return x + index & WORD


class Structured:
    """Nested ifs, loops and switches, with MEET() wherever all lanes must be together."""

    def __init__(self, seed):
        self._rng = random.Random(seed)
        self._text, self._run = self._sequence(3, together=True, in_loop=False)

    def c(self):
        return f"{self._text}\nreturn x;"

    def __call__(self, x):
        return self._run(x)[0]

    def _sequence(self, depth, *, together, in_loop):
        """C, and a function from x to the new x and how the statements ended."""
        count = self._rng.randrange(1, 3) + together
        parts = [self._statement(depth, together, in_loop) for _ in range(count)]

        def run(x):
            for _, part in parts:
                x, jump = part(x)
                if jump:
                    return x, jump
            return x, None

        return "\n".join(text + " MEET();" * together for text, _ in parts), run

    def _statement(self, depth, together, in_loop):
        rng = self._rng
        kinds = ["if", "loop", "switch"] + ["uniform loop"] * together if depth else ["mix"]
        kind = rng.choice(kinds + ["break", "continue"] * in_loop + ["mix"] * (not together))
        constant, shift = rng.getrandbits(31), rng.randrange(4, 28)
        inner = partial(self._sequence, depth - 1, together=False)
        if kind == "mix":
            return f"x = MIX(x, {constant}u);", lambda x: (_mix(x, constant), None)
        if kind in ("break", "continue"):
            return f"if (x >> {shift} & 1) {kind};", lambda x: (x, kind if x >> shift & 1 else None)
        if kind == "if":
            (no, run_no), (yes, run_yes) = inner(in_loop=in_loop), inner(in_loop=in_loop)
            hint = rng.choice(["", "LIKELY", "UNLIKELY"])
            text = f"if ({hint}(x >> {shift} & 1)) {{\n{yes}\n}} else {{\n{no}\n}}"
            return text, lambda x: run_yes(x) if x >> shift & 1 else run_no(x)
        if kind == "switch":
            arms = [self._sequence(depth // 3, together=False, in_loop=False) for _ in range(6)]
            cases = "\n".join(f"case {way}: {text} break;" for way, (text, _) in enumerate(arms))
            return f"switch ((x >> {shift}) % 6) {{\n{cases}\n}}", lambda x: arms[(x >> shift) % 6][1](x)

        uniform = kind == "uniform loop"
        body, run_body = inner(together=uniform, in_loop=not uniform)

        def run(x):
            for _ in range(2 if uniform else x >> shift & 3):
                x, jump = run_body(x)
                if jump == "break":
                    break
            return x, None

        rounds = "two" if uniform else f"x >> {shift} & 3"
        return f"for (int left = {rounds}; left; left--) {{\n{body}\n}}", run
