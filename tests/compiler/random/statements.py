"""Random statements that are C, C++ and OpenCL C at once.

A call that involves other threads starts with AT(...), its place in the program and in the loops around it.
The device ignores that. The host, in threads.h, takes the threads at the earliest place to be together,
which is what structured C says.
"""

import random
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Place:
    depth: int
    #: Whether all threads come here together.
    uniform: bool = True
    in_loop: bool = False
    trail: tuple[str, ...] = ()


class Statements:
    """v0 to v3 differ between threads, and u0 and u1 do not."""

    def __init__(self, seed):
        self.random, self.count = random.Random(seed), 0

    def program(self):
        place = Place(3)
        return "\n".join([self.block(place), self.block(place), self.collective(place)])

    def block(self, place):
        return "{\n" + "\n".join(self.statement(place) for _ in range(self.random.randint(2, 3))) + "\n}"

    def statement(self, place):
        if place.depth and self.random.random() < 0.5:
            inner = replace(
                place, depth=place.depth - 1, uniform=place.uniform and self.random.random() < 0.5
            )
            return self.random.choice([self.branch, self.loop, self.loop, self.bottom_tested_loop])(inner)
        return self.random.choice(self.simple_kinds(place))(place)

    def simple_kinds(self, place):
        return [self.assignment] + [self.leave] * place.in_loop + [self.uniform_assignment] * place.uniform

    def collective(self, place):
        raise NotImplementedError

    def at(self, place):
        self.count += 1
        return f"AT({', '.join([*place.trail, str(self.count)])})"

    def variable(self):
        return f"v{self.random.randrange(4)}"

    def number(self, modulus, *, uniform=False):
        source = f"u{self.random.randrange(2)}" if uniform else self.variable()
        return f"(({source} >> 7) + {self.random.randrange(100)}) % {modulus}"

    def assignment(self, _):
        target, symbol = self.variable(), self.random.choice("+-*^")
        other = self.random.choice([self.variable(), "u0", "u1"])
        return f"{target} = scramble(({target} {symbol} {other}) + {self.random.getrandbits(32)}u);"

    def uniform_assignment(self, _):
        return self.random.choice(
            ["u0 = scramble(u0 + u1);", "u1 = u1 * 77 + 12345;", "{ uint t = u0; u0 = u1; u1 = t; }"]
        )

    def leave(self, _):
        return f"if ({self.number(3)} == 0) {self.random.choice(['break', 'continue'])};"

    def branch(self, place):
        first = self.block(place)
        other = f" else {self.block(place)}" if self.random.random() < 0.4 else ""
        return f"if ({self.number(2, uniform=place.uniform)}) {first}{other}"

    def _loop_parts(self, place):
        self.count += 1
        counter, bound = f"t{self.count}", self.number(4, uniform=place.uniform)
        inner = replace(place, in_loop=not place.uniform, trail=(*place.trail, str(self.count), counter))
        return counter, bound, self.block(inner)

    def loop(self, place):
        counter, bound, body = self._loop_parts(place)
        return f"for (uint {counter} = 0, end = {bound}; {counter} < end; {counter}++) {body}"

    def bottom_tested_loop(self, place):
        counter, bound, body = self._loop_parts(place)
        return f"{{ uint {counter} = 0; do {body} while (++{counter} < {bound}); }}"


class WarpProgram(Statements):
    """For warp.c: votes and shuffles anywhere, among loops that are long, have atomics, or wait."""

    def simple_kinds(self, place):
        return [*super().simple_kinds(place), self.collective, self.collective, self.shared_memory]

    def collective(self, place):
        target, name = (
            self.variable(),
            self.random.choice(["ballot", "ballot_apart", "from_first", "together"]),
        )
        return f"{target} = {target} * 3 + {name}({self.at(place)} {self.variable()} >> 5);"

    def shared_memory(self, place):
        long_loop = [f"v3 += wander({self.number(3)} * 600);"] * (len(place.trail) < 2)
        updates = [f"{name}({self.variable()});" for name in ("add", "add_with_lock", "add_by_retries")]
        return self.random.choice([*updates, *long_loop])


class GroupProgram(Statements):
    """For group.cl: barriers and shuffles where OpenCL allows them, with state of every kind across them."""

    def __init__(self, seed):
        super().__init__(seed)
        self.rank, self.shuffles, self.locks = 1 + seed % 3, seed % 4 == 1, seed % 5 == 1

    def simple_kinds(self, place):
        kinds = [*super().simple_kinds(place), self.private_state, *[self.locked] * self.locks]
        return kinds + [self.collective, self.collective, self.partial] * place.uniform

    def private_state(self, _):
        target, dimension = self.variable(), self.random.randrange(self.rank)
        return self.random.choice([
            f"array[{self.number(4)}] += {target};", f"{target} += array[{self.number(4)}];",
            f"wide = wide * 3 + ((ulong){target} << 20);",
            f"real = {target} & 64 ? real : ({target} & 255) * 0.5f;",
            f"{target} += get_local_id({dimension}) * 7 + get_global_id({dimension});",
        ])  # fmt: skip

    def locked(self, _):
        return f"add_with_lock(total, {self.variable()});"

    def barrier(self, place):
        return f"BARRIER({self.at(place)});"

    def collective(self, place):
        target, source = self.variable(), self.variable()
        if self.shuffles and self.random.random() < 0.5:
            return f"{target} += SHUFFLE({self.at(place)} {source}, {self.number(32)});"
        read = self.random.choice(
            [f"{target} += scratch[{self.number('size')}];", "u1 += scratch[u0 % size];"]
        )
        return f"scratch[me] = {source}; {self.barrier(place)} {read} {self.barrier(place)}"

    def partial(self, place):
        """Only the first items act, as in a reduction."""
        condition = self.random.choice([f"me < {self.number('size', uniform=True)}", "me == 0"])
        start = f"scratch[me] = v0; {self.barrier(place)} if ({condition}) scratch[me] += u0;"
        return f"{start} {self.barrier(place)} v1 ^= scratch[me];"
