"""Random pieces without branches: arithmetic on a few registers, and accesses that collide."""

from vortex_hdl.config import Sizes, log2
from vortex_hdl.isa import memory_map
from vortex_hdl.isa.csrs import READ_AS_ZERO, READ_ONLY_BASE, Csr
from vortex_hdl.isa.instructions import (
    INSTRUCTIONS,
    AluOp,
    AtomicOp,
    DivideOp,
    DotOp,
    ExchangeOp,
    FloatDivideOp,
    FpuOp,
    MatrixOp,
    MemoryOp,
    MultiplyOp,
    SquareRootOp,
)

from .assembler import load_constant, op, operand_kinds

#: Pairs of an integer and a float. Thread g reads among the TABLE_PAIRS from the g-th on.
TABLE = 0x2000_0000
TABLE_PAIRS = 256
SHARED = 0x1000_0000
COUNTERS = 0x3000_0000
UNCACHED = 0x4000
#: How far an access may lie from its pointer.
REACH = 64
STACK_POINTER = 2
DEEPEST = 4


def _unit(*kinds):
    return [row.name for row in INSTRUCTIONS if isinstance(row.operation, kinds)]


def _operation(operation):
    return [row.name for row in INSTRUCTIONS if row.operation is operation]


ALU, MULTIPLY, FPU, EXCHANGE = _unit(AluOp), _unit(MultiplyOp), _unit(FpuOp), _unit(ExchangeOp)
ITERATIVE = _unit(DivideOp, FloatDivideOp, SquareRootOp)
LOADS, STORES, FENCES = map(_operation, MemoryOp)
ATOMICS = _unit(AtomicOp)
MATRIX, DOT = _unit(MatrixOp), _unit(DotOp)
_PLAIN_CSRS = [csr for csr in Csr if csr not in (Csr.FRM, Csr.FCSR, Csr.RECONVERGE)] + sorted(READ_AS_ZERO)[
    :3
]


class Straight:
    """Each method in `kinds` returns the parts of a node. Programs differ in registers and in their mix."""

    def __init__(self, rng, config):
        self.rng, self.config = rng, config
        free = rng.sample([number for number in range(3, 32) if number != 5], 28)
        self.thread, self.table, self.rounds, self.scratch, self.spare = free[:5]
        self.pointers = free[5 : 5 + rng.randint(1, 3)]
        #: Two registers for the construct at each depth of nesting.
        self.levels = [free[8 + 2 * depth : 10 + 2 * depth] for depth in range(DEEPEST)]
        self.integers = free[8 + 2 * DEEPEST :][: rng.choice((2, 3, 4, 6, 12))]
        self.floats = rng.sample(range(32), rng.choice((2, 3, 4, 8, 16)))
        self.set_stride = config.dcache_bytes // config.dcache_ways
        usual = {
            self.alu: 10, self.multiply: 3, self.floating: 6, self.iterative: 2, self.exchange: 2,
            self.shuffle: 1, self.refresh: 5, self.load: 6, self.store: 6, self.atomic: 1, self.reserve: 0.5,
            self.count: 0.3, self.point: 3, self.spill: 1, self.csr: 1.5, self.rounding: 0.4, self.fence: 0.4,
            self.console: 0.2,
        }  # fmt: skip
        if Sizes(config).matrix_unit:
            usual[self.dot] = 3
        self.kinds = {kind: weight * rng.choice((0.05, 1, 1, 4)) for kind, weight in usual.items()}

    def any(self):
        return self.rng.choices(list(self.kinds), list(self.kinds.values()))[0]()

    def source(self):
        return (
            self.rng.choice(self.integers) if self.rng.random() < 0.9 else self.rng.choice((0, self.thread))
        )

    def target(self):
        return self.rng.choice(self.integers) if self.rng.random() < 0.97 else 0

    def instruction(self, name, **fixed):
        return op(
            name, *(fixed[kind] if kind in fixed else self._operand(kind) for kind in operand_kinds(name))
        )

    def _operand(self, kind):
        rng = self.rng
        if kind[0] == "f":
            return rng.choice(self.floats)
        if kind[0] == "x":
            return self.target() if kind == "xd" else self.source()
        if kind == "rm":
            return rng.choice((0, 1, 2, 3, 4, 7, 7, 7))
        if kind == "i" and rng.random() < 0.5:
            return rng.choice((-2048, -1, 0, 1, 2, 2047))
        return rng.getrandbits(32)

    def alu(self):
        return [self.instruction(self.rng.choice(ALU))]

    def multiply(self):
        return [self.instruction(self.rng.choice(MULTIPLY))]

    def floating(self):
        return [self.instruction(self.rng.choice(FPU))]

    def iterative(self):
        return [self.instruction(self.rng.choice(ITERATIVE))]

    def dot(self):
        return [self.instruction(self.rng.choice(DOT))]

    def matrix(self):
        """Only for where no quad is divided."""
        return [self.instruction(self.rng.choice(MATRIX))]

    def exchange(self):
        return [self.instruction(self.rng.choice(EXCHANGE))]

    def shuffle(self):
        """A shuffle within whole segments, which random control words seldom give."""
        threads = self.config.threads
        width = 1 << self.rng.randint(0, log2(threads))
        control = self.rng.randrange(threads) | width - 1 << 6 | threads - width << 12
        name = self.rng.choice([name for name in EXCHANGE if name.startswith("shfl")])
        return [*load_constant(self.scratch, control), self.instruction(name, x2=self.scratch)]

    def refresh(self):
        """Random arithmetic tends to zeros and NaNs, so new values keep coming from the table."""
        if self.rng.random() < 0.5:
            return self.load_integer(self.rng.choice(self.integers))
        return self.load_float(self.rng.choice(self.floats))

    def load_integer(self, register):
        return [op("lw", register, 8 * self.rng.randrange(TABLE_PAIRS), self.table)]

    def load_float(self, register):
        return [op("flw", register, 8 * self.rng.randrange(TABLE_PAIRS) + 4, self.table)]

    def _access(self, name, base, centre=0):
        size = {"b": 1, "h": 2, "w": 4}[name.rstrip("u")[-1]]
        reach = self.rng.choice((4, 16, REACH))
        offset = centre + self.rng.randrange(-reach, reach, size)
        return self.instruction(name, x1=base, i=offset, s=offset)

    def load(self):
        return [self._access(self.rng.choice(LOADS), self.rng.choice(self.pointers))]

    def store(self):
        return [self._access(self.rng.choice(STORES), self.rng.choice(self.pointers))]

    def spill(self):
        return [self._access(self.rng.choice(LOADS + STORES), STACK_POINTER, -2 * REACH) for _ in range(2)]

    def atomic(self):
        pointer, name = self.rng.choice(self.pointers), self.rng.choice(ATOMICS)
        if name != "amocas.w":
            return [self.instruction(name, x1=pointer)]
        expected = self.rng.choice(self.integers)
        return [op("lw", expected, 0, pointer), self.instruction(name, xd=expected, x1=pointer)]

    def reserve(self):
        pointer = self.rng.choice(self.pointers)
        between = self.rng.choice((self.alu, self.alu, self.load, self.store))()
        return [self.instruction("lr.w", x1=pointer), *between, self.instruction("sc.w", x1=pointer)]

    def count(self):
        """Sums that no order of the cores changes, so that a lost update shows in memory."""
        address = self._spread(self.scratch, COUNTERS, self.rng.choice((2, 6)), 1)
        return [*address, self.instruction("amoadd.w", x1=self.scratch)]

    def point(self, pointer=None):
        """Aims a pointer so that lanes share words, lines, banks or cache sets. Paths then mix spaces."""
        rng, config, local = self.rng, self.config, memory_map.LOCAL_MEMORY_BASE
        line, bank_row = log2(config.line_bytes), 2 + log2(Sizes(config).banks)
        stacks = Sizes(config).total_threads
        lowest_stack = memory_map.STACK_TOP - (stacks - 1) * memory_map.STACK_STRIDE
        base, shift, largest = rng.choices(*zip(
            ((SHARED, 2, 63), 4),
            ((SHARED, line, 31), 3),
            ((SHARED, log2(self.set_stride), 15), 4),
            ((local + REACH, 2, 63), 2),
            ((local + REACH, bank_row, 7), 2),
            ((lowest_stack - 2 * REACH, log2(memory_map.STACK_STRIDE), stacks - 1), 1.5),
            ((local - 8, 2, 3), 0.3),
            ((local + config.local_memory_bytes - 8, 2, 3), 0.3),
            ((UNCACHED, 2, 15), 0.4),
            ((memory_map.HIGH_IO_BASE, 2, 15), 0.2),
            strict=True,
        ))[0]  # fmt: skip
        mask = largest if rng.random() < 0.6 else largest & rng.getrandbits(6)
        return self._spread(pointer or rng.choice(self.pointers), base, shift, mask)

    def _spread(self, register, base, shift, mask):
        source = self.thread if self.rng.random() < 0.5 else self.source()
        return [
            op("andi", register, source, mask & 0x7FF),
            op("slli", register, register, shift),
            *load_constant(self.spare, base),
            op("add", register, register, self.spare),
        ]

    def csr(self):
        rng = self.rng
        number = rng.choice((Csr.FFLAGS, Csr.FFLAGS, Csr.MSCRATCH, rng.choice(_PLAIN_CSRS)))
        if rng.random() < 0.3 or number >= READ_ONLY_BASE:
            return [op("csrrs", self.target(), rng.choice((number, Csr.FCSR, Csr.ACTIVE_THREADS)), 0)]
        name = rng.choice(("csrrw", "csrrs", "csrrc", "csrrwi", "csrrsi", "csrrci"))
        return [self.instruction(name, csr=number)]

    def rounding(self):
        mode = self.rng.randrange(5)
        if self.rng.random() < 0.5:
            return [op("csrrwi", self.target(), Csr.FRM, mode)]
        value = mode << 5 | self.rng.getrandbits(5)
        return [*load_constant(self.scratch, value), op("csrrw", self.target(), Csr.FCSR, self.scratch)]

    def fence(self):
        return [op(self.rng.choice(FENCES))]

    def console(self):
        if self.rng.random() < 0.3:
            return [op("sw", self.source(), memory_map.CONSOLE_2020, 0)]
        return [
            op("andi", self.scratch, self.thread, memory_map.CONSOLE_SIZE - 1),
            op("sb", self.source(), memory_map.CONSOLE_BASE, self.scratch),
        ]
