import os
from pathlib import Path

import pytest

from tests.host.cuda.building import MODEL, nvcc, run
from tests.host.support import run_host
from vortex_hdl.errors import InputError
from vortex_hdl.host.cuda.options import parse

#: Two files have a static kernel and a static variable of one name, and one calls into a third.
SOURCES = {
    "first.cu": """
        static __device__ int own = 1;
        extern __device__ int scale(int);
        static __global__ void report() { printf("%d ", scale(own)); }
        extern "C" void first() { report<<<1, 1>>>(); }""",
    "second.cu": """
        static __device__ int own;
        __device__ int named;
        static __global__ void report() { printf("%d\\n", own + named); }
        extern "C" void second(int value) {
            if (value + __INT_MAX__ > value) puts("The host's sums do not wrap");
            cudaMemcpyToSymbol(own, &value, 4), cudaMemcpyToSymbol("named", &value, 4);
            report<<<1, 1>>>();
        }""",
    "scale.cu": "__device__ int scale(int x) { return FACTOR * x; }",
    "main.c": """
        #include <cuda_runtime_api.h>
        void first(void), second(int);
        int main(void) { first(); second(5); return cudaDeviceSynchronize(); }""",
    "Makefile": """
program: first.o second.o scale.o main.c
\tcc -Wall -Werror -I$(CUDA_DIR)/include $^ -L$(CUDA_DIR)/lib64 -lcuda -lcudart -o $@
second.o: second.cu
\t$(CUDA_DIR)/bin/nvcc -O2 -arch sm_70 -Xcompiler -Wall,-Wextra,-Werror -MD -c $<
%.o: %.cu
\t$(CUDA_DIR)/bin/nvcc -DFACTOR=7 -dc $< -o $@
""",
}


def test_a_makefile_builds_with_the_toolkit(tmp_path):
    for name, text in SOURCES.items():
        (tmp_path / name).write_text(text)
    made = run_host(["make", f"CUDA_DIR={nvcc('--toolkit').stdout.strip()}"], {}, cwd=tmp_path)
    assert made.returncode == 0, made.stderr
    assert (tmp_path / "second.d").read_text().startswith("second.o: second.cu")
    done = run(tmp_path / "program", flags=[MODEL])
    assert (done.returncode, done.stdout) == (0, "7 10\n")


@pytest.mark.parametrize(
    ("body", "feature"),
    [
        ('asm volatile("bar.sync 0;");', "absent.cu:2: error: this GPU has no inline PTX"),
        ('asm("mov.b32 %0, %%laneid;" : "=r"(*data));', "no inline PTX"),
        ("kernel<<<1, 1>>>(data);", "no launches from a kernel"),
        ("}\n#include <cublas_v2.h>\nvoid unused() {", "no libraries of NVIDIA's"),
        ("__device__ int elsewhere(); *data = elsewhere();", "elsewhere"),
    ],
)
def test_what_is_absent_fails_the_build_by_name(tmp_path, body, feature):
    (tmp_path / "absent.cu").write_text(
        f"__global__ void kernel(int *data) {{\n{body}\n}}\nint main() {{}}\n"
    )
    done = nvcc("absent.cu", cwd=tmp_path)
    assert done.returncode == 2 and feature in done.stderr, done.stderr
    assert os.listdir(tmp_path) == ["absent.cu"]


def test_the_options_of_makefiles_go_where_they_belong():
    words = "-O3 -gencode arch=compute_70,code=sm_70 -arch=sm_70 a.cu -lineinfo -lm -lcudart -I inc -DN=4"
    request = parse([*words.split(), "--std", "c++17", "-Xcompiler=-fopenmp,-DHOST", "b.cpp", "-o", "out"])
    assert (request.inputs, request.output, request.link_flags) == (
        [Path("a.cu"), Path("b.cpp")],
        "out",
        ["-lm"],
    )
    assert request.shared_flags == ["-I", "inc", "-DN=4", "-std=c++17", "-DHOST"]
    assert request.host_flags == ["-O3", "-fopenmp"]


@pytest.mark.parametrize("word", ["-lcublas", "--ptx", "--bogus", "-o"])
def test_a_bad_option_is_named(word):
    with pytest.raises(InputError, match=word):
        parse(["a.cu", word])
