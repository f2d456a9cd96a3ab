"""Atomic memory operations: an ALU at each bank."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, Sizes, log2
from ...isa.instructions import AtomicOp
from ..lib.bits import any_of, gate, is_one_of, pick, wire
from ..lib.records import record
from ..lib.replicated import Replicated
from .ports import BankedPass, Kind, Write, row_bits, slot_bits

#: When an operation writes its value: by how the old word compares with the operand, or with the comparand.
_CONDITION = data.StructLayout(dict.fromkeys(("signed", "if_less", "if_not_less", "if_equal", "if_zero"), 1))
_OPERAND, _XOR, _OR, _AND = range(4)
#: An addition keeps the old word, by an OR with zero, and has an addend.
_LOGIC = {AtomicOp.XOR: _XOR, AtomicOp.OR: _OR, AtomicOp.ADD: _OR, AtomicOp.AND: _AND}


def _condition_of(operation: Any) -> Any:
    least, greatest = (AtomicOp.MIN, AtomicOp.MINU), (AtomicOp.MAX, AtomicOp.MAXU)
    not_by_order = AtomicOp.LR, AtomicOp.SC, AtomicOp.CAS
    return record(
        _CONDITION,
        signed=is_one_of(operation, AtomicOp.MIN, AtomicOp.MAX),
        if_less=~is_one_of(operation, *least, *not_by_order),
        if_not_less=~is_one_of(operation, *greatest, *not_by_order),
        if_equal=operation == AtomicOp.CAS,
        if_zero=operation == AtomicOp.SC,
    )


class BankAlu(Replicated):
    """One bank's `value` to replace its `old` word, if the operation `writes` at all.

    It takes the `operand` in stage R, while `taking`, and answers in stage D. An operand that `adds` goes to
    a register of its own and leaves the other zero, which costs less than a choice of results. A minimum or
    maximum writes its operand or nothing. For an SC, `old` is the verdict.
    """

    module_name = "bank_alu"

    taking: In(1)
    operand: In(32)
    adds: In(1)
    logic: In(2)
    condition: In(_CONDITION)
    old: In(32)
    comparand: In(32)
    value: Out(32)
    writes: Out(1)

    def build(self, platform: Any) -> Module:
        m = Module()
        condition, old = self.condition, self.old
        operand, addend = (Signal(32, name=name, reset_less=True) for name in ("d_operand", "d_addend"))
        with m.If(self.taking):
            m.d.sync += [operand.eq(gate(~self.adds, self.operand)), addend.eq(gate(self.adds, self.operand))]
        less = (old < operand) ^ (condition.signed & (old[31] ^ operand[31]))
        m.d.comb += [
            self.value.eq(pick(self.logic, [operand, old ^ operand, old | operand, old & operand]) + addend),
            self.writes.eq(
                Mux(less, condition.if_less, condition.if_not_less)
                | condition.if_equal & (old == self.comparand)
                | condition.if_zero & ~old[0]
            ),
        ]
        return m


class Atomics(wiring.Component):
    """Follows an atomic's pass through stages R and D, and there turns its `old` words into a `write`.

    The pass is the one that is `served` in stage S, if it `starts`; one may start in every cycle. It reads
    its words there, so it misses what the two passes ahead of it write. In stage R, its banks that are
    `overtaken` must take this cycle's write, and those that are `outdated` the `earlier` words, which are
    otherwise zero. Other passes wait while an atomic is under way `in_local` or `in_global` memory. Nothing
    is written if memory has `refused` the line.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        banks = Sizes(config).banks
        super().__init__({
            "starts": In(1),
            "served": In(BankedPass(config)),
            "slot": In(slot_bits(config)),
            "outdated": Out(banks),
            "earlier": Out(32).array(banks),
            "overtaken": Out(banks),
            "old": In(32).array(banks),
            "refused": In(1),
            "write": Out(Write(config)),
            "in_local": Out(1),
            "in_global": Out(1),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config, served, write = self._config, self.served, self.write
        in_r, in_d = Signal(), write.valid
        m.d.sync += [in_r.eq(self.starts), in_d.eq(in_r)]

        def carried(value: Any, name: str) -> tuple[Signal, Signal]:
            """The value's registers in stages R and D."""
            r, d = (Signal(len(Value.cast(value)), name=f"{stage}_{name}", reset_less=True) for stage in "rd")
            with m.If(served.valid & (served.payload.access.kind == Kind.ATOMIC)):
                m.d.sync += r.eq(value)
            with m.If(in_r):
                m.d.sync += d.eq(r)
            return r, d

        r_local, d_local = carried(served.payload.local, "local")
        m.d.sync += [
            self.in_local.eq(self.starts & served.payload.local | in_r & r_local),
            self.in_global.eq(self.starts & ~served.payload.local | in_r & ~r_local),
        ]
        r_address, d_address = carried(served.payload.address, "address")
        operation = served.payload.access.atomic
        adds, _ = carried(operation == AtomicOp.ADD, "adds")
        _, logic = carried(any_of(gate(operation == name, code) for name, code in _LOGIC.items()), "logic")
        _, condition = carried(_condition_of(operation), "condition")
        _, comparand = carried(served.comparand, "comparand")
        _, banks = carried(served.masks[::4], "banks")
        m.d.comb += [
            write.local.eq(d_local),
            write.address.eq(d_address),
            write.slot.eq(carried(self.slot, "slot")[1]),
            write.keeps_lock.eq(carried(served.payload.keeps_lock, "keeps_lock")[1]),
        ]

        # Two passes name the same word of a bank if their rows agree, and all that is above those.
        high = 2 + log2(len(self.old)) + row_bits(config)
        near_r, near_d = (
            wire(m, self.starts & valid & (address[high:] == served.payload.address[high:]), "near")
            for valid, address in ((in_r, r_address), (in_d, d_address))
        )
        written = []
        for bank, old in enumerate(self.old):
            m.submodules[f"alu{bank}"] = alu = BankAlu()
            r_row, d_row = carried(served.rows[bank], f"row{bank}")
            writes = wire(m, in_d & banks[bank] & ~self.refused & alu.writes, "writes")
            written.append(writes)
            m.d.comb += [
                alu.taking.eq(in_r),
                alu.operand.eq(carried(served.words[bank], f"operand{bank}")[0]),
                alu.adds.eq(adds),
                alu.logic.eq(logic),
                alu.condition.eq(condition),
                alu.old.eq(old),
                alu.comparand.eq(comparand),
                write.rows[bank].eq(d_row),
                write.words[bank].eq(alu.value),
            ]

            follows_r = Signal(name=f"follows{bank}")
            follows_d = wire(m, near_d & (d_row == served.rows[bank]) & writes, "follows_d")
            earlier = Signal(32, name=f"earlier{bank}", reset_less=True)
            m.d.sync += [
                follows_r.eq(near_r & (r_row == served.rows[bank])),
                self.outdated[bank].eq(follows_d),
                earlier.eq(gate(follows_d, write.words[bank])),
            ]
            m.d.comb += [self.overtaken[bank].eq(follows_r & writes), self.earlier[bank].eq(earlier)]
        always_stores = _CONDITION(condition).if_less | _CONDITION(condition).if_not_less
        m.d.comb += [
            write.masks.eq(Cat(bit.replicate(4) for bit in written)),
            write.touched.eq(Cat(written) | gate(always_stores, banks)),
        ]
        return m
