"""Four lanes of the matrix unit, which multiply a matrix of two rows by one of two columns.

Each lane brings one word of the first, `a`, and one of the second, `b`. A row or a column is two words long.

    lane               0          1          2          3
    a             row 0, w0  row 0, w1  row 1, w1  row 1, w0
    b             col 0, w0  col 1, w1  col 0, w1  col 1, w0
    c and result    (0, 0)     (0, 1)     (1, 0)     (1, 1)

So a lane's own words belong together, and it finds the rest of its row and column in two neighbours.
"""

from typing import Any

from amaranth import Module
from amaranth.lib.wiring import In, Out, connect

from ....isa.matrix import COLUMN_NEIGHBOUR, QUAD, ROW_NEIGHBOUR
from ...lib.replicated import Replicated
from ..datapath import delayed
from .add import Add
from .compare import Compare
from .multiply import Multiply
from .round import Round
from .stages import KIND
from .unpack import Unpack


class MatrixQuad(Replicated):
    """Takes an operation in every cycle and never stalls.

    `valid` and `kind` come a cycle before the operands, and `results` follow those by `LATENCY` cycles.
    """

    LATENCY = 11
    module_name = "matrix_quad"

    valid: In(1)
    kind: In(KIND)
    a: In(32).array(QUAD)
    b: In(32).array(QUAD)
    c: In(32).array(QUAD)
    results: Out(32).array(QUAD)

    def build(self, platform: Any) -> Module:
        m = Module()
        valid, kind = delayed(m, "starts", self.valid), delayed(m, "held_kind", self.kind)
        unpackers = [Unpack() for _ in range(QUAD)]
        for lane, unpack in enumerate(unpackers):
            m.submodules[f"unpack{lane}"] = unpack
            m.submodules[f"compare{lane}"] = compare = Compare()
            m.submodules[f"multiply{lane}"] = multiply = Multiply()
            m.submodules[f"add{lane}"] = add = Add()
            m.submodules[f"round{lane}"] = last = Round()
            own = unpack.output
            row = [*own.a, *unpackers[lane ^ ROW_NEIGHBOUR].output.a]
            column = [*own.b, *unpackers[lane ^ COLUMN_NEIGHBOUR].output.b]
            m.d.comb += [
                unpack.valid.eq(valid),
                unpack.kind.eq(kind),
                unpack.a.eq(self.a[lane]),
                unpack.b.eq(self.b[lane]),
                unpack.c.eq(self.c[lane]),
                compare.valid.eq(own.valid),
                compare.kind.eq(own.kind),
                *(port.eq(factor) for port, factor in zip(compare.a, row, strict=True)),
                *(port.eq(factor) for port, factor in zip(compare.b, column, strict=True)),
                compare.c.eq(own.c),
                self.results[lane].eq(last.result),
            ]
            connect(m, compare.output, multiply.input)
            connect(m, multiply.output, add.input)
            connect(m, add.output, last.input)
        return m
