"""The C library's descriptors against the Python launcher's, for kernels and GPUs made up at random."""

from collections import Counter
from dataclasses import dataclass
from random import Random

import pytest

from tests.host.soc.cpu import BUFFER, Argument, Cpu, Refused
from vortex_hdl import Config
from vortex_hdl.backends.program import Program, Segment
from vortex_hdl.compiler import opencl
from vortex_hdl.compiler.lowering import descriptor, entries
from vortex_hdl.config import Sizes, align, log2
from vortex_hdl.host.soc import kernel_file
from vortex_hdl.isa.control import IDENTITY, Register
from vortex_hdl.runtime.launch import LaunchError
from vortex_hdl.runtime.launch.launcher import _entries
from vortex_hdl.runtime.launch.plan import make_plan
from vortex_hdl.runtime.launch.ranges import checked_range

BASE, BUFFERS = 0x1000_0000, 0x7000_0000


@dataclass(frozen=True)
class Image(Program):
    @property
    def symbols(self):
        return {entries.DISPATCHER: 0x9000_0040}


IMAGE = Image("image", 0x9000_0000, (Segment(0x9000_0000, b"code", 100),))


class Registers(Counter):
    """Of a GPU that ends each run at once."""

    read, write = Counter.__getitem__, Counter.__setitem__

    def sync(self, base, ram):
        pass


def random_config(random):
    """With the barriers and the line that the library assumes, since no register tells them."""
    return Config(
        cores=random.choice([1, 1, 2, 4, 32]), warps=1 << random.randrange(7),
        threads=1 << random.randrange(6), local_memory_bytes=1024 << random.randrange(6), barriers=4,
        matrix_unit=random.random() < 0.5,
        line_bytes=64,
    )  # fmt: skip


def random_kernel(random):
    arguments, end = [], 0
    for index in range(random.randrange(5)):
        kind, alignment = random.choice(list(opencl.Space)), 1 << random.randrange(8)
        is_value = kind is opencl.Space.VALUE
        offset, size = align(end, alignment if is_value else 4), alignment * 3 if is_value else 4
        end = offset + size
        arguments.append(
            opencl.Argument(
                name=f"a{index}", kind=kind, type_name="t", base_type="t", qualifiers=(), offset=offset,
                size=size, alignment=alignment,
            )
        )  # fmt: skip
    cooperative = random.random() < 0.7
    context = random.choice([None, 0, 4, 4, 24, 100, 4096, 1 << 19]) if cooperative else None
    return opencl.Kernel(
        name="k", arguments=tuple(arguments), cooperative=cooperative, rank=random.randint(1, 3),
        required_group_size=random.choice([None] * 20 + [(4, 2, 1)]),
        required_sub_group_size=random.choice([None] * 30 + [8]),
        local_bytes=random.choice([0, 0, 6, 256, 3000]), local_alignment=random.choice([4, 16, 128]),
        private_bytes=random.choice([0, 16, 256, 272, 5000] * 5 + [1 << 19, 1 << 21]),
        recursive=random.random() < 0.1, context_bytes=context, context_has_arrays=random.random() < 0.2,
        loops_are_cheap=context is not None and random.random() < 0.7, entry=0x9000_0010,
        large_entry=0x9000_0020,
    )  # fmt: skip


def random_range(random):
    dimensions = random.randint(1, 3)
    longest = {1: 1100, 2: 34, 3: 11}[dimensions]
    local = [random.choice([random.randint(1, longest), 1 << random.randrange(5)]) for _ in range(dimensions)]
    counts = [random.choice([1, 2, 3, 5, random.randrange(70), 1 << random.randrange(21)]) for _ in local]
    sizes = [side * count + (random.random() < 0.02) for side, count in zip(local, counts, strict=True)]
    offset = [random.choice([0] * 9 + [7] * 9 + [(1 << 32) - 100]) for _ in local]
    return tuple(sizes), tuple(local) if random.random() < 0.8 else None, tuple(offset)


def random_value(random, argument):
    if argument.kind is opencl.Space.VALUE:
        return random.randbytes(argument.size)
    if argument.kind is opencl.Space.LOCAL:
        return random.choice([1, 10, 64, 500] * 5 + [0, 1 << 15])
    return random.choice([0, BUFFERS + 128 * random.randrange(1000)])


def by_library(config, kernel, sizes, local, offset, values):
    """The launch registers, and the descriptor with the arguments."""
    last = log2(config.local_memory_bytes) | Sizes(config).matrix_unit << 7
    shape = bytes([config.threads, config.warps, config.cores, last])
    registers = Registers({Register.IDENTITY: IDENTITY, Register.SHAPE: int.from_bytes(shape, "little")})
    # The CPU never touches the stacks, so they need not exist.
    cpu = Cpu(registers, BASE, memory_bytes=BUFFERS - BASE, ram_bytes=0x2000)
    cpu.gpu.print = type(cpu.gpu.print)()
    arguments = [
        Argument(BUFFER, value and value + cpu.gpu.bus_offset, 4)
        if each.kind in (opencl.Space.GLOBAL, opencl.Space.CONSTANT)
        else value
        for each, value in zip(kernel.arguments, values, strict=True)
    ]
    cpu.launch(cpu.open().load(kernel_file(IMAGE, [kernel])), "k", sizes, local, *arguments, offset=offset)
    return registers, cpu.ram[registers[Register.ARGUMENT] - BASE :].tobytes()


def fields_of(data):
    fields, at = {}, 0
    for name, words in descriptor.FIELDS.items():
        fields[name], at = list(memoryview(data).cast("I")[at : at + words]), at + words
    return fields


@pytest.mark.parametrize("launches", [1500, pytest.param(100_000, marks=pytest.mark.soak)])
def test_the_library_plans_and_refuses_what_the_launcher_does(launches):
    random, seen = Random(19), Counter()
    for _ in range(launches):
        config, kernel, range_ = random_config(random), random_kernel(random), random_range(random)
        values = [random_value(random, argument) for argument in kernel.arguments]
        try:
            plan = make_plan(config, kernel, checked_range(config, kernel, *range_), values)
        except LaunchError as error:
            with pytest.raises(Refused, match=r"^(RANGE|ARGUMENT|SHAPE)"):
                by_library(config, kernel, *range_, values)
            seen[error.code] += 1
            continue
        registers, data = by_library(config, kernel, *range_, values)
        top = registers[Register.STACK_TOP]
        expected = descriptor.pack(plan.fields | _entries(IMAGE, kernel, plan) | {"stack_top": top})
        assert fields_of(data) == fields_of(expected), (config, kernel, range_, values)
        assert data[len(expected) :].startswith(plan.arguments)
        assert registers[Register.STACK_STRIDE] == plan.stack_stride
        assert registers[Register.STACK_SIZE] == plan.stack_stride * Sizes(config).total_threads
        end = registers[Register.ARGUMENT] + len(expected) + len(plan.arguments)
        assert top % 256 == 0 and top - registers[Register.STACK_SIZE] >= end
        seen[kernel.cooperative, plan.large, bool(plan.fields.get("context_spacing"))] += 1
    layouts = {(False, False, False), (True, False, False), (True, True, False), (True, True, True)}
    assert all(seen[each] > 30 for each in layouts) and len(seen.keys() - layouts) >= 6, seen
