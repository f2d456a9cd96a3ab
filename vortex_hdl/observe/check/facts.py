"""What the checker needs to know of an instruction word."""

from enum import Enum
from functools import lru_cache

from ...isa.csrs import Csr
from ...isa.instructions import AtomicOp, ControlOp, CsrOp, ExchangeOp, MemoryOp, field_of, lookup
from ...model import csrs, floating
from ...model.execute import Operands, access_size


class Facts:
    """Registers are numbered as one file, and x0 stands for one that the instruction lacks."""

    def __init__(self, word: int) -> None:
        row = lookup(word)
        operands = Operands(row, word) if row else None
        self.word = word
        self.operation: Enum | None = row.operation if row else None
        self.target = operands.target if operands else 0
        self.base = operands.first if operands else 0
        self.data = operands.second if operands else 0
        self.offset = operands.immediate if operands else 0
        third = self.target if self.operation is AtomicOp.CAS else operands.third if operands else 0
        self.sources = tuple(dict.fromkeys(number for number in (self.base, self.data, third) if number))

        self.atomic = isinstance(self.operation, AtomicOp)
        self.accesses = self.atomic or self.operation in (MemoryOp.LOAD, MemoryOp.STORE)
        self.stores = self.accesses and self.operation not in (MemoryOp.LOAD, AtomicOp.LR)
        self.size = access_size(word)
        #: The sign bit of a load that extends it, or 0.
        self.sign = 1 << 8 * self.size - 1 if row and row.name in ("lb", "lh") else 0
        self.fence = self.operation is MemoryOp.FENCE

        csr = field_of(word, "funct12") if isinstance(self.operation, CsrOp) else None
        self.timed = csr in csrs.TIMED
        self.reads_flags = csr in (Csr.FFLAGS, Csr.FCSR)
        self.raises_flags = self.operation in floating.OPERATIONS
        self.mixes_lanes = isinstance(self.operation, ExchangeOp)
        self.steers = isinstance(self.operation, ControlOp)


facts_of = lru_cache(maxsize=1 << 16)(Facts)
