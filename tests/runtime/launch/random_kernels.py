"""Random kernels, each with a numpy computation of what it must give.

A statement is made as its text and a function of (state, mask). Control flow is uniform over the group, over
a sub-group, or not at all, and holds only the collective operations that OpenCL allows there.
"""

import operator
import random
from enum import IntEnum

import numpy as np

VARIABLES = 4
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "^": operator.xor}


class Uniform(IntEnum):
    NOT, SUB_GROUP, GROUP = range(3)


class State:
    def __init__(self, values, size, threads):
        self.values = values.T.copy()
        ids = np.arange(len(values), dtype=np.uint32)
        self.size, self.local, self.group = size, ids % size, ids // size
        self.lane, self.sub_group = self.local % threads, self.local // threads
        self.sub_size = np.minimum(threads, size - self.sub_group * threads)
        self.group_start, self.sub_start = ids - self.local, ids - self.lane
        #: The items that have left the innermost loop, and those that have left only its body.
        self.broken = np.zeros(len(values), bool)
        self.skipping = np.zeros(len(values), bool)

    def assign(self, variable, mask, values):
        self.values[variable] = np.where(mask, values, self.values[variable])


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def block(self, uniform, depth, in_loop=False):
        statements = [self.statement(uniform, depth, in_loop) for _ in range(self.random.randint(2, 3))]

        def run(state, mask):
            for _, step in statements:
                step(state, mask & ~state.skipping)

        return "{\n" + "\n".join(text for text, _ in statements) + "\n}", run

    def statement(self, uniform, depth, in_loop):
        kinds = [self.assignment] + [self.leave] * in_loop
        kinds += [self.shuffle] * (uniform >= Uniform.SUB_GROUP) + [self.exchange] * (
            uniform >= Uniform.GROUP
        )
        if depth and self.random.random() < 0.65:
            inner = Uniform(self.random.randint(0, uniform))
            return self.random.choice([self.branch, self.loop, self.switch])(inner, depth - 1, in_loop)
        return self.random.choice(kinds)()

    def variable(self):
        return self.random.randrange(VARIABLES)

    def number(self, uniform, modulus):
        """An expression below `modulus`, the same for as many items as `uniform` says."""
        salt, index = self.random.randrange(100), self.variable()
        text, value = {
            Uniform.NOT: (f"(v{index} >> 7)", lambda state: state.values[index] >> 7),
            Uniform.SUB_GROUP: ("(get_group_id(0) + get_sub_group_id())", lambda s: s.group + s.sub_group),
            Uniform.GROUP: ("get_group_id(0)", lambda state: state.group),
        }[uniform]
        return f"({text} + {salt}) % {modulus}", lambda state: (value(state) + salt) % modulus

    def assignment(self):
        target, other, constant = self.variable(), self.variable(), self.random.getrandbits(32)
        symbol, operation = self.random.choice(list(OPERATORS.items()))
        call = self.random.choice(["scramble", "scramble_apart"])

        def run(state, mask):
            x = operation(state.values[target], state.values[other]) + np.uint32(constant)
            state.assign(target, mask, np.where(x & 4, x * 5 + 1, x ^ x >> 3))

        return f"v{target} = {call}((v{target} {symbol} v{other}) + {constant}u);", run

    def leave(self):
        (condition, value), word = self.number(Uniform.NOT, 3), self.random.choice(["break", "continue"])

        def run(state, mask):
            leaving = mask & (value(state) == 0)
            state.skipping |= leaving
            state.broken |= leaving & (word == "break")

        return f"if ({condition} == 0) {word};", run

    def shuffle(self):
        target, source, (offset, value) = self.variable(), self.variable(), self.number(Uniform.NOT, 32)

        def run(state, mask):
            taken = state.values[source][state.sub_start + value(state) % state.sub_size]
            state.assign(target, mask, state.values[target] * 3 + taken)

        lane = f"{offset} % get_sub_group_size()"
        return f"v{target} = v{target} * 3 + sub_group_shuffle(v{source}, {lane});", run

    def exchange(self):
        target, source, (offset, value) = self.variable(), self.variable(), self.number(Uniform.NOT, 1024)
        call = self.random.choice(["exchange", "exchange_apart"])

        def run(state, mask):
            taken = state.values[source][state.group_start + value(state) % state.size]
            state.assign(target, mask, state.values[target] * 3 + taken)

        return f"v{target} = v{target} * 3 + {call}(scratch, v{source}, {offset});", run

    def arms(self, uniform, count, depth, in_loop):
        selector, value = self.number(uniform, count)
        arms = [self.block(uniform, depth, in_loop) for _ in range(count)]

        def run(state, mask):
            chosen = value(state)
            for index, (_, arm) in enumerate(arms):
                arm(state, mask & (chosen == index))

        return selector, [text for text, _ in arms], run

    def branch(self, uniform, depth, in_loop):
        selector, (first, second), run = self.arms(uniform, 2, depth, in_loop)
        return f"if ({selector} == 0) {first} else {second}", run

    def switch(self, uniform, depth, in_loop):
        # Five cases are enough for a jump table.
        selector, arms, run = self.arms(uniform, 5, 0, in_loop=False)
        cases = "\n".join(f"case {index}: {arm} break;" for index, arm in enumerate(arms))
        return f"switch ({selector}) {{\n{cases}\n}}", run

    def loop(self, uniform, depth, in_loop):
        bound, value = self.number(uniform, 4)
        body, step = self.block(uniform, depth, in_loop=uniform is Uniform.NOT)

        def run(state, mask):
            turns, outer = value(state), (state.broken, state.skipping)
            state.broken = np.zeros_like(mask)
            for turn in range(3):
                state.skipping = np.zeros_like(mask)
                step(state, mask & (turn < turns) & ~state.broken)
            state.broken, state.skipping = outer

        return f"for (uint turns = {bound}; turns; turns--) {body}", run


def random_kernel(seed):
    """The text of BODY for kernels/random.cl, and a function of (values, group size, threads)."""
    generator = Generator(seed)
    parts = [generator.block(Uniform.GROUP, 3), generator.exchange(), generator.shuffle()]

    def expected(values, size, threads):
        state = State(values, size, threads)
        for _, run in parts:
            run(state, np.ones(len(values), bool))
        return state.values.T

    return "\n".join(text for text, _ in parts), expected
