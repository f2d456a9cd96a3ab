"""Random kernels of whole warps, with their results from numpy, which runs all threads in lock-step.

They are valid CUDA: each warp function names the lanes that come to it. Only numpy is needed, so that the
program can also be written where there is an NVIDIA GPU to run it.
"""

import random

import numpy as np

BLOCKS, TRIPS = 2, 3
#: Rows of whole warps are folded, and the last two are not.
SHAPES = [(32, 1), (64, 1), (96, 1), (256, 1), (32, 3), (64, 2), (16, 4), (8, 8)]

# C and numpy read these alike. `x` and `y` are a thread's place, `t` its rank and `l` its lane.
_BLOCK_TESTS = ["b == 1", "n > 2", "n == 0"]
_WARP_TESTS = ["t < 32", "t / 32 == 1", "(t >> 5) + b != 1"]
_LANE_TESTS = ["l == 0", "l < 11", "x % 32 == 31", "x < 16", "(x & 7) != 3", "x > 40", "y == 1", "t % 3 == 1"]
_DATA_TESTS = ["(v & 4) != 0", "w % 5 != 0", "(v ^ w) % 7 == 0", "v < w"]
_BOUNDS = ["2", "n", "b + 1", "t / 32 % 3", "l % 3", "l / 12", "w % 4"]
_VALUES = ["v * 5 + w", "w ^ v >> 3", "v + t * 77", "w * 3 + l", "v % 1021 + b", "w + x * y + width"]
_SOURCES = {
    "": lambda lane, by, width: lane // width * width + by % width,
    "_up": lambda lane, by, width: np.where(lane % width >= by, lane - by, lane),
    "_down": lambda lane, by, width: np.where(lane % width + by < width, lane + by, lane),
    "_xor": lambda lane, by, width: np.where((lane ^ by) // width <= lane // width, lane ^ by, lane),
}


class Threads:
    """The variables of all threads. A statement runs in those that are `on`, and returns those that go on."""

    def __init__(self, width, height):
        rank = np.arange(BLOCKS * width * height, dtype=np.uint32)
        t = rank % (width * height)
        self.names = {"t": t, "b": rank // (width * height), "x": t % width, "y": t // width, "l": t % 32}
        self.names |= {"n": 0 * t + TRIPS, "width": 0 * t + width, "v": rank * 2654435761, "w": t ^ 0x55}
        self.names |= {"total": 0 * t, **{f"own{index}": t + index for index in range(4)}}
        self.first, self.size = rank - t % 32, width * height

    def __call__(self, expression):
        value = eval(expression.replace("/", "//"), {}, self.names)
        return np.broadcast_to(value, self.first.shape).astype(np.uint32)

    def set(self, name, value, on):
        self.names[name] = np.where(on, value, self.names.get(name, 0)).astype(np.uint32)

    def ballot(self, votes):
        return (votes.astype(np.uint32) << self("l")).reshape(-1, 32).sum(1, np.uint32).repeat(32)


class Writer:
    """Each statement is its CUDA, and a function for `Threads`.

    `mask` is the variable that has the lanes that run it, or ALL, or None where no warp function may stand.
    """

    def __init__(self, seed):
        self.rng, self.count, self.returned = random.Random(seed), 0, False
        self.may_return = self.rng.random() < 0.3

    def name(self, letter):
        self.count += 1
        return f"{letter}{self.count}"

    def statements(self, depth, mask, whole_block):
        kinds = ["assign", "assign", "store", "index"]
        kinds += ["shuffle"] * 4 + ["vote", "post", "reduce"] if mask else []
        kinds += ["barrier"] * 2 * whole_block + ["branch", "branch", "loop"] * 2 * (depth < 3)
        kinds += ["leave"] * (self.may_return and bool(mask))
        count = self.rng.randint(3, 6) if depth == 0 else self.rng.randint(1, 3)
        parts = [getattr(self, self.rng.choice(kinds))(depth, mask, whole_block) for _ in range(count)]

        def run(threads, on):
            for _, part in parts:
                on = part(threads, on)
            return on

        return "\n".join(text for text, _ in parts), run

    def assign(self, *_):
        name, value = self.rng.choice("vw"), self.rng.choice(_VALUES)
        return f"{name} = {value};", lambda threads, on: threads.set(name, threads(value), on) or on

    def store(self, *_):
        return "*total += v;", lambda threads, on: threads.set("total", threads("total + v"), on) or on

    def index(self, *_):
        def run(threads, on):
            for index in range(4):
                threads.set(f"own{index}", threads(f"own{index} + v"), on & (threads("w % 4") == index))
            threads.set("w", np.choose(threads("l % 4"), [threads(f"own{each}") for each in range(4)]), on)
            return on

        return "own[w % 4] += v, w = own[l % 4];", run

    def shuffle(self, _, mask, __):
        rng = self.rng
        way, width, wide = rng.choice(list(_SOURCES)), rng.choice([32, 32, 32, 16, 8, 2]), rng.random() < 0.2
        by = rng.choice([*map(str, rng.sample(range(32), 3)), "1", "16", "n", "w % 32", "31 - l"])
        taker = rng.choice(["1", "1", *_LANE_TESTS])
        call = f"__shfl{way}_sync({mask}, {{}}, {by}, {width})"
        got = call.format("(unsigned long long)v << 32 | w") + " >> 16" if wide else call.format("v")
        source = f"source{way}(l, {by}, {width})"
        is_there = "1" if mask == "ALL" else f"{mask} >> {source} & 1"

        def run(threads, on):
            sources = threads.first + _SOURCES[way](threads("l"), threads(by), width)
            theirs = threads("v << 16 | w >> 16" if wide else "v")[sources]
            threads.set("v", threads("v * 3") + theirs, on & on[sources] & (threads(taker) != 0))
            return on

        return f"{{ unsigned got = {got}; if (({taker}) && ({is_there})) v = v * 3 + got; }}", run

    def reduce(self, depth, mask, whole_block):
        if mask != "ALL":
            return self.shuffle(depth, mask, whole_block)
        way, taker = self.rng.choice(["_down", "_xor", "_up"]), self.rng.choice(["1", "l == 0", *_LANE_TESTS])

        def run(threads, on):
            sums = threads("v")
            for by in 16, 8, 4, 2, 1:
                sums = sums + sums[threads.first + _SOURCES[way](threads("l"), np.uint32(by), 32)]
            threads.set("total", threads("total") + sums, on & (threads(taker) != 0))
            return on

        steps = f"for (int by = 16; by; by /= 2) sum += __shfl{way}_sync(ALL, sum, by);"
        return f"{{ unsigned sum = v; {steps} if ({taker}) *total += sum; }}", run

    def vote(self, _, mask, __):
        kind, test = self.rng.choice(["ballot", "any", "all"]), self.rng.choice(_LANE_TESTS + _DATA_TESTS)

        def run(threads, on):
            lanes = threads.ballot(on & (threads(test) != 0))
            result = {"ballot": lanes, "any": lanes != 0, "all": lanes == threads.ballot(on)}[kind]
            threads.set("w", threads("w") + result, on)
            return on

        return f"w += {'!!' * (kind != 'ballot')}__{kind}_sync({mask}, {test});", run

    def post(self, _, mask, __):
        by = self.rng.randint(1, 31)

        def run(threads, on):
            sources = threads.first + threads(f"l ^ {by}")
            threads.set("w", threads("w") + threads("v")[sources], on & on[sources])
            return on

        taking = f"if ({mask} >> (l ^ {by}) & 1) w += posts[t ^ {by}];"
        return f"posts[t] = v; __syncwarp({mask}); {taking} __syncwarp({mask});", run

    def barrier(self, *_):
        def run(threads, on):
            sources = threads("b") * threads.size + threads.size - 1 - threads("t")
            threads.set("v", threads("v") ^ np.where(on, threads("w"), 0)[sources], on)
            return on

        # A thread that has returned has cleared its post.
        return (
            "across[t] = w; __syncthreads(); v ^= across[size - 1 - t]; __syncthreads(); across[t] = 0;",
            run,
        )

    def leave(self, _, mask, __):
        test = self.rng.choice(_WARP_TESTS + _LANE_TESTS + _DATA_TESTS)
        self.returned = True

        def run(threads, on):
            leaving = on & (threads(test) != 0)
            threads.set("total", threads("total + v * 7 + w"), leaving)
            return on & ~leaving

        return (
            f"{mask} = __ballot_sync({mask}, !({test})); if ({test}) {{ *total += v * 7 + w; return; }}",
            run,
        )

    def refreshed(self, mask):
        """Some of its lanes may have returned within the statement before."""
        return f"{mask} = __ballot_sync({mask}, 1);" if mask and self.returned else ""

    def branch(self, depth, mask, whole_block):
        rng, own = self.rng, self.name("m")
        test = rng.choice(_BLOCK_TESTS + _WARP_TESTS + _LANE_TESTS + _DATA_TESTS)
        second = rng.choice(_BLOCK_TESTS + _DATA_TESTS) if rng.random() < 0.2 else None
        joint = rng.choice("&|")
        written, computed = (f"({test}) {each} ({second})" if second else test for each in (2 * joint, joint))
        splits = bool(second) or test not in _BLOCK_TESTS + _WARP_TESTS
        inner = None if not mask or rng.random() < 0.2 else own if splits else mask
        before = f"unsigned {own} = __ballot_sync({mask}, {written});" if inner == own else ""
        first, run_first = self.statements(depth + 1, inner, whole_block and computed in _BLOCK_TESTS)
        other, run_other = "", lambda _, on: on
        if rng.random() < 0.4:
            both = inner == mask and rng.random() < 0.2
            other, run_other = self.statements(depth + 1, mask if both else None, False)

        def run(threads, on):
            taken = threads(computed) != 0
            return run_first(threads, on & taken) | run_other(threads, on & ~taken)

        return f"{before} if ({written}) {{\n{first}\n}} else {{\n{other}\n}} {self.refreshed(mask)}", run

    def loop(self, depth, mask, whole_block):
        rng, own, index = self.rng, self.name("m"), self.name("k")
        bound, quitting = rng.choice(_BOUNDS), rng.choice([None, None, *_DATA_TESTS[:2]])
        splits, tests_last = bool(quitting) or bound not in _BOUNDS[:4], rng.random() < 0.3
        inner = None if not mask or rng.random() < 0.3 else own if splits else mask
        body, run_body = self.statements(
            depth + 1, inner, whole_block and not splits and bound in _BOUNDS[:3]
        )

        def staying(test):
            return f"({own} = __ballot_sync({own}, {test}), {test})" if inner == own else f"({test})"

        def run(threads, on):
            ends, left, trip = threads(bound), np.zeros_like(on), 0
            while on.any():
                if trip or not tests_last:
                    left, on = left | on & (trip >= ends), on & (trip < ends)
                on, trip = run_body(threads, on), trip + 1
                if quitting:
                    left, on = left | on & (threads(quitting) == 0), on & (threads(quitting) != 0)
            return left

        text = f"unsigned {index} = 0, {index}_end = {bound};" + f"unsigned {own} = {mask};" * (inner == own)
        body += f"\n{index}++;" + (f"if (!{staying(quitting)}) break;" if quitting else "")
        again = staying(f"{index} < {index}_end")
        text += f"do {{\n{body}\n}} while {again};" if tests_last else f"while {again} {{\n{body}\n}}"
        return text + self.refreshed(mask), run


def kernel(seed):
    """Its source, and for each shape a checksum of what it stores."""
    writer = Writer(seed)
    body, run = writer.statements(
        0, "lanes" if writer.may_return else "ALL", not writer.may_return or seed % 2
    )
    checksums = []
    for shape in SHAPES:
        threads = Threads(*shape)
        on = run(threads, np.ones(len(threads.first), bool))
        threads.set("total", threads("total + v + w * 9"), on)
        checksums.append(int(threads("total") @ (2 * np.arange(len(on), dtype=np.uint32) + 1)))
    return f"__global__ void k{seed}(unsigned *out, unsigned n) {{\nSTART\n{body}\nEND\n}}\n", checksums


def program(seeds):
    """It needs the directory `programs` for its headers."""
    kernels = {seed: kernel(seed) for seed in seeds}
    launches = [
        f"compare({seed}, k{seed}, dim3{shape}, {checksum}u);\n"
        for seed, (_, checksums) in kernels.items()
        for shape, checksum in zip(SHAPES, checksums, strict=True)
    ]
    texts = "".join(text for text, _ in kernels.values())
    start = f'const int BLOCKS = {BLOCKS}, TRIPS = {TRIPS};\n#include "random_warps.cuh"\n'
    return f"{start}{texts}int main() {{\n{''.join(launches)}return verdict();\n}}\n"
