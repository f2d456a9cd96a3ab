"""Runs the CUDA tests' programs on a GPU of NVIDIA's, to confirm that what they expect is CUDA's behaviour.

    python3 -m scripts.cuda_on_nvidia

It needs NVIDIA's nvcc on the PATH and numpy, and nothing of the package.
"""

import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.host.cuda import random_warps

PROGRAMS = Path(random_warps.__file__).parent / "programs"
NVCC = ["nvcc", "-arch=native", "-std=c++17", "--extended-lambda", "--expt-relaxed-constexpr", "-w"]
CHECKING = ("language", "math", "matrix", "objects", "runtime", "sums", "textures", "warps")
#: The seeds of test_random.py, a few to a program.
SEEDS = [range(first, first + 6) for first in range(8, 80, 6)]
#: faults.cu's arguments, and the errors that they bring. NVIDIA's GPUs do not notice a small overrun.
FAULTS = {
    "host": "cudaErrorIllegalAddress",
    "misaligned": "cudaErrorMisalignedAddress",
    "assertion": "cudaErrorAssert",
}


def run(*command: str | Path) -> tuple[bool, str]:
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    except (OSError, subprocess.TimeoutExpired) as error:
        return False, f"{error}\n"
    return done.returncode == 0, done.stdout + done.stderr * bool(done.returncode)


def check(source: Path, scratch: Path) -> bool:
    program = scratch / source.stem
    right, text = run(*NVCC, "-I", PROGRAMS, source, "-o", program)
    if right and source.stem == "faults":
        outputs = {fault: run(program, fault)[1] for fault in FAULTS}
        # The fourth code follows a reset, which does not revive NVIDIA's GPUs after a fault.
        right = all(
            outputs[fault].split()[:3] == ["cudaSuccess", error, error] for fault, error in FAULTS.items()
        )
        text = "".join(outputs.values())
    elif right:
        right, text = run(program)
    print(f"{source.name} is {'right' if right else 'WRONG'}: {text}", end="", flush=True)
    return right


def main() -> int:
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor() as pool:
        scratch, sources = Path(name), [PROGRAMS / f"{stem}.cu" for stem in (*CHECKING, "faults")]
        for seeds in SEEDS:
            sources.append(scratch / f"random{seeds.start}.cu")
            sources[-1].write_text(random_warps.program(seeds))
        return int(not all(list(pool.map(lambda source: check(source, scratch), sources))))


if __name__ == "__main__":
    sys.exit(main())
