"""Random kernels with barriers and warp functions under branches, loops and returns, against Python.

random_warps.py writes those of whole warps. In the others, threads go in pairs, which take the same way and
exchange their values. `w` is the same in both of a pair.
"""

import random

import pytest

from tests.host.cuda import random_warps
from tests.host.cuda.building import MODEL, PROGRAMS, assert_all_as_expected, nvcc, run
from tests.support import DEFAULT

BLOCKS, THREADS, WORD = 3, 70, 0xFFFFFFFF
_EXCHANGES = (
    "posts[t] = v; __syncthreads(); v += 3 * posts[t ^ 1]; __syncthreads();",
    "v += 3 * __shfl_xor_sync(3u << (t & 30), v, 1);",
)
_VARYING = ("(t >> 1) % 3 == 1", "t < 32", "b * 70 + t < 100", "w & 4", "w % 5 != 0", "t > 9 & t < 50")
_UNIFORM = ("b == 1", "n > 2")


def statements(rng, depth, exchange, exits):
    """The CUDA and the Python of a few statements."""
    cuda, python = [], []
    for _ in range(rng.randint(1, 3)):
        kind, number = rng.choice("aexxiiilr" if depth < 3 else "aex"), rng.randint(1, 99)
        condition = rng.choice(_VARYING + _UNIFORM)
        test = condition.replace("t > 9 & t < 50", "9 < t < 50")
        if kind == "a":
            cuda += [f"v = v * 5 + {number}; w = w * 3 + {number}; out[BASE + t] += w;"]
            python += [
                f"v = [(x * 5 + {number}) & WORD for x in v]",
                f"w = (w * 3 + {number}) & WORD",
                "s[0] += w",
            ]
        elif kind in "ex":
            cuda += [exchange]
            python += ["v = [(v[0] + 3 * v[1]) & WORD, (v[1] + 3 * v[0]) & WORD]"]
        elif kind == "r" and exits:
            cuda += [f"if ({condition}) {{ out[BASE + t] += v; return; }}"]
            python += [f"if {test}: return v"]
        elif kind == "i":
            body, lines = statements(rng, depth + 1, exchange, exits)
            cuda += [f"if ({condition}) {{", *body, "}"]
            python += [f"if {test}:", *(f"  {line}" for line in lines)]
            if rng.random() < 0.4:
                cuda += [f"else {{ v ^= {number}; out[BASE + t] += 1; }}"]
                python += [f"else: v = [x ^ {number} for x in v]; s[0] += 1"]
        elif kind == "l":
            body, lines = statements(rng, depth + 1, exchange, exits and rng.random() < 0.2)
            bound, index = rng.choice(["2", "n", "n", "b + 1", "(t >> 1) % 3"]), f"k{depth}"
            cuda += [f"for (int {index} = 0; {index} < {bound}; {index}++) {{ w += {index};", *body, "}"]
            python += [
                f"for {index} in range({bound}):",
                f"  w = (w + {index}) & WORD",
                *(f"  {line}" for line in lines),
            ]
    return cuda, python or ["pass"]


def expected(python):
    names = {"WORD": WORD}
    exec("\n  ".join(["def pair(b, t, n, v, w, s):", *python, "return v"]), names)
    for block in range(BLOCKS):
        for thread in range(0, THREADS, 2):
            total = [0]
            yield from (
                (x + total[0]) & WORD
                for x in names["pair"](block, thread, 3, [thread, thread + 1], thread, total)
            )


def check(directory, seeds, configs):
    text, wanted = f"#define BASE (b * {THREADS})\n", []
    for seed in seeds:
        rng = random.Random(seed)
        cuda, python = statements(rng, 0, rng.choice(_EXCHANGES), True)
        text += f"""__global__ void k{seed}(unsigned *out, int n) {{
            __shared__ unsigned posts[{THREADS}];
            int t = threadIdx.x, b = blockIdx.x;
            unsigned v = t, w = t & ~1;
            {" ".join(cuda)}
            out[BASE + t] += v;
        }}\n"""
        wanted.append(" ".join(map(str, expected(python))))
    text += f"""int main() {{
        unsigned *out;
        cudaMallocManaged(&out, {4 * BLOCKS * THREADS});
        for (auto kernel : {{{", ".join(f"k{seed}" for seed in seeds)}}}) {{
            cudaMemset(out, 0, {4 * BLOCKS * THREADS});
            kernel<<<{BLOCKS}, {THREADS}>>>(out, 3);
            cudaDeviceSynchronize();
            for (int i = 0; i < {BLOCKS * THREADS}; i++)
                printf("%u%c", out[i], i + 1 < {BLOCKS * THREADS} ? ' ' : '\\n');
        }}
    }}"""
    (directory / "random.cu").write_text(text)
    built = nvcc("-w", directory / "random.cu", "-o", directory / "random")
    assert built.returncode == 0, built.stderr
    for config in configs:
        done = run(directory / "random", config=config, flags=[MODEL, "--max-cycles=50000000"])
        got = done.stdout.splitlines()
        assert [seed for seed, *both in zip(seeds, got, wanted, strict=True) if len(set(both)) > 1] == [], (
            done.stderr
        )


def test_a_few(tmp_path):
    check(tmp_path, range(8), [DEFAULT])


@pytest.mark.soak
def test_many(tmp_path):
    check(tmp_path, range(8, 48), [DEFAULT, DEFAULT.replace(warps=2, threads=32)])


@pytest.mark.parametrize(
    ("seeds", "lanes"),
    [(range(8, 14), [8]), pytest.param(range(14, 80), [2, 4, 8, 16, 32], marks=pytest.mark.soak)],
    ids=["a few", "many"],
)
def test_whole_warps(tmp_path, seeds, lanes):
    (tmp_path / "warps.cu").write_text(random_warps.program(seeds))
    built = nvcc("-w", "-I", PROGRAMS, tmp_path / "warps.cu", "-o", tmp_path / "warps")
    assert built.returncode == 0, built.stderr
    for threads in lanes:
        config = DEFAULT.replace(warps=2 if threads == 32 else 8, threads=threads)
        assert_all_as_expected(run(tmp_path / "warps", config=config, flags=[MODEL, "--max-cycles=50000000"]))
