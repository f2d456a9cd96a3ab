"""From a seed to a whole trial: a program, its data, and the memory system to run it on."""

import random
import struct
from dataclasses import dataclass

from vortex_hdl import Config, CycleLimit, Device, RunError
from vortex_hdl.backends.interface import Launch
from vortex_hdl.config import Sizes, log2
from vortex_hdl.isa.csrs import Csr
from vortex_hdl.isa.disassembler import disassemble
from vortex_hdl.isa.memory_map import STACK_STRIDE, STACK_TOP, STARTUP_ADDRESS

from .assembler import Label, Node, assemble, jump, load_constant, op, read_csr
from .straight import REACH, SHARED, STACK_POINTER, TABLE, TABLE_PAIRS, Straight
from .structured import LOCKS, Context, Structured
from .values import float_word, integer_word

MOST_CYCLES = 20_000_000


def pack(words):
    return struct.pack(f"<{len(words)}I", *words)


@dataclass
class Trial:
    config: Config
    program: Node
    #: The bytes at each address.
    data: dict
    #: Arguments of Device, and `false_start`: the cycles after which a first run is stopped, or 0.
    options: dict
    launch: Launch

    def words(self):
        return assemble(self.program, STARTUP_ADDRESS)

    def listing(self):
        addresses = range(STARTUP_ADDRESS, 1 << 32, 4)
        return "\n".join(
            f"0x{pc:08x}  {disassemble(word, pc)}" for pc, word in zip(addresses, self.words(), strict=False)
        )

    def run(self, backend="verilator", **options):
        """The Result, or the fault or deadlock on which both sides agree. Raises anything else."""
        contents = {**self.data, STARTUP_ADDRESS: pack(self.words())}
        options = self.options | options
        false_start = options.pop("false_start")
        with Device(self.config, backend, check=backend == "verilator", **options) as device:

            def attempt(cycles):
                for address, data in contents.items():
                    device.write(address, data)
                try:
                    return device.start(self.launch, max_cycles=cycles).wait()
                except RunError as error:
                    return error

            if false_start:
                attempt(false_start)
            outcome = attempt(MOST_CYCLES)
        if isinstance(outcome, CycleLimit):
            raise outcome
        return outcome


def generate(seed, config, *, size=100, rounds=2):
    """`size` is about the number of pieces in the program's loop, which runs `rounds` times."""
    rng = random.Random(seed)
    while True:
        straight = Straight(rng, config)
        program = _program(straight, size, rounds)
        try:
            assemble(program, STARTUP_ADDRESS)
        except LookupError:
            continue
        break
    pairs = TABLE_PAIRS + Sizes(config).total_threads
    data = {
        TABLE: pack([word for _ in range(pairs) for word in (integer_word(rng), float_word(rng))]),
        LOCKS: bytes(4 * config.cores * config.warps),
        SHARED - REACH: rng.randbytes(16 * straight.set_stride + 4096),
    }
    options = {
        "memory_latency": rng.choice((1, 2, 5, 20, 20, 60)),
        "memory_bandwidth": rng.choice((8, 64, 64, 64)),
        "jitter_seed": rng.choice((None, seed, seed, seed)),
        "state_seed": rng.choice((None, seed)),
        "false_start": rng.choice((0, rng.randint(1, 3000))),
    }
    return Trial(
        config, program, data, options, Launch(argument=rng.getrandbits(32), stack_check=rng.random() < 0.5)
    )


def _program(straight, size, rounds):
    rng, config = straight.rng, straight.config
    structured = Structured(straight, rng.choice((config.warps, config.warps, rng.randint(1, config.warps))))
    top, end = Label(), Label()
    loop = [
        op("addi", straight.rounds, 0, rounds), top, structured.body(Context(), size),
        op("addi", straight.rounds, straight.rounds, -1), op("bge", 0, straight.rounds, end), jump(top), end,
    ]  # fmt: skip
    ragged = structured.body(Context(automatic=True, whole=False, ragged=True), size // 5)
    if rng.random() < 0.15:
        ragged.insert(rng.randint(0, len(ragged)), Node(structured.halt()))
    ending = Node([op("csrrwi", 0, Csr.RECONVERGE, 1), ragged], transparent=False)
    flags = Node([read_csr(straight.scratch, Csr.FCSR)])
    return Node([*structured.spawn(), *_start(straight), [Node(loop), flags, ending], op("tmc", 0)])


def _start(straight):
    """Defines every register that the pieces read."""
    thread, scratch = straight.thread, straight.scratch
    parts = [
        read_csr(thread, Csr.MHARTID),
        op("slli", scratch, thread, log2(STACK_STRIDE)), *load_constant(straight.spare, STACK_TOP),
        op("sub", STACK_POINTER, straight.spare, scratch),
        op("slli", scratch, thread, 3), *load_constant(straight.table, TABLE),
        op("add", straight.table, straight.table, scratch),
    ]  # fmt: skip
    for register in straight.integers:
        parts += straight.load_integer(register)
    for register in straight.floats:
        parts += straight.load_float(register)
    for pointer in straight.pointers:
        parts += straight.point(pointer)
    return parts
