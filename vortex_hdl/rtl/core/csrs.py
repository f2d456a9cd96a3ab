"""The control and status registers."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, log2
from ...isa.control import Cause
from ...isa.csrs import MISA_VALUE, Csr
from ...isa.instructions import CsrOp, Rounding
from ...isa.memory_map import LOCAL_MEMORY_BASE
from ..layouts import Executing, Flags, InFlight, Unit
from ..lib.bits import gate, is_one_of, one_hot, pick, select, wire
from .counters import COUNTER_BITS

_ROUNDING_UNITS = (Unit.FPU, Unit.FPU_TO_INTEGER, Unit.FLOAT_DIVIDE, Unit.SQUARE_ROOT)
_PER_LANE = (Csr.THREAD_ID, Csr.THREAD_ID_2020, Csr.MHARTID, Csr.GLOBAL_THREAD_ID_2020)


class CsrFile(wiring.Component):
    """Decodes a CSR's number in stage R, and reads and writes it in X.

    In R it also resolves an instruction's rounding mode, as `funct3`, and gives a `trap` for a bad one.
    Warps that are `started` take the reconvergence mode of the `starter`. `made_explicit` has the
    warp that is turning automatic reconvergence off.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__({
            "core": In(log2(config.cores)),
            "start": In(1),
            "argument": In(32),
            "cycles": In(COUNTER_BITS),
            "live": In(config.warps),
            "started": In(config.warps),
            "starter": In(log2(config.warps)),
            "r": In(InFlight(config)),
            "funct3": Out(3),
            "trap": Out(Cause),
            "x": In(Executing(config)),
            "value": Out(32),
            "adds_lane": Out(1),
            "flags": In(Flags(config)).array(2),
            "automatic": Out(config.warps),
            "directed": Out(config.warps),
            "yielded": In(config.warps),
            "made_explicit": Out(config.warps),
            "warp_instructions": In(COUNTER_BITS),
            "thread_instructions": In(COUNTER_BITS),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config, r, x = self._config, self.r, self.x
        flags = [Signal(5, name=f"fflags{warp}") for warp in range(config.warps)]
        modes = [Signal(3, name=f"frm{warp}") for warp in range(config.warps)]
        scratch = Signal(32, reset_less=True)
        readable = self._readable(m, pick(x.warp, flags), pick(x.warp, modes), scratch)

        # Stage R. `chosen` has a bit for each row of `readable`.
        chosen, decoded = Signal(len(readable), reset_less=True), Signal(len(readable))
        with m.Switch(r.details.immediate[:12]):
            for row, numbers in enumerate(readable):
                with m.Case(*numbers):
                    m.d.comb += decoded.eq(1 << row)
        m.d.sync += chosen.eq(decoded)

        rounds = wire(m, is_one_of(r.needs.unit, *_ROUNDING_UNITS) & r.details.variant, "rounds")
        dynamic = rounds & (r.details.funct3 == Rounding.DYNAMIC.value)
        m.d.comb += self.funct3.eq(Mux(dynamic, pick(r.warp, modes), r.details.funct3))
        with m.If(rounds & (self.funct3 > Rounding.NEAREST_AWAY.value)):
            m.d.comb += self.trap.eq(Cause.ILLEGAL_ROUNDING_MODE)

        # Stage X.
        def is_chosen(*wanted: Csr) -> Value:
            return Cat(
                chosen[row] for row, numbers in enumerate(readable) if set(numbers) & set(wanted)
            ).any()

        def written(number: Csr) -> Value:
            """The value that the instruction would leave in that CSR."""
            old = next(value for numbers, value in readable.items() if number in numbers)
            cleared = Mux(x.details.operation == CsrOp.CLEAR.value, old & ~operand, old | operand)
            return Mux(x.details.operation == CsrOp.WRITE.value, operand, cleared)

        operand = wire(m, Mux(x.details.funct3[2], x.details.immediate[12:17], x.first), "operand")
        writes = wire(m, x.valid & (x.needs.unit == Unit.CSR) & x.details.variant, "writes")
        writer = wire(m, gate(writes, one_hot(x.warp, config.warps)), "writer")
        m.d.comb += [
            self.value.eq(select(chosen, list(readable.values()))),
            self.adds_lane.eq(is_chosen(*_PER_LANE)),
        ]

        fcsr = wire(m, written(Csr.FCSR)[:8], "fcsr")
        mode = wire(m, Mux(is_chosen(Csr.FRM), written(Csr.FRM)[:3], fcsr[5:]), "mode")
        for warp in range(config.warps):
            first, second = (gate(port.warp == warp, port.raised) for port in self.flags)
            m.d.sync += flags[warp].eq(flags[warp] | first | second)
            with m.If(writer[warp] & is_chosen(Csr.FFLAGS, Csr.FCSR)):
                m.d.sync += flags[warp].eq(fcsr[:5])
            with m.If(writer[warp] & is_chosen(Csr.FRM, Csr.FCSR)):
                m.d.sync += modes[warp].eq(mode)

        with m.If(self.start):
            m.d.sync += scratch.eq(self.argument)
        with m.Elif(writes & is_chosen(Csr.MSCRATCH)):
            m.d.sync += scratch.eq(written(Csr.MSCRATCH))

        switching = wire(m, gate(is_chosen(Csr.RECONVERGE), writer), "switching")
        turns_on = wire(m, written(Csr.RECONVERGE)[:2], "turns_on")
        for bits, on in zip((self.automatic, self.directed), turns_on, strict=True):
            inherited = gate(bits.bit_select(self.starter, 1), self.started)
            m.d.sync += bits.eq(bits & ~switching & ~self.started | gate(on, switching) | inherited)
        m.d.sync += self.made_explicit.eq(gate(~turns_on[0], switching))
        return m

    def _readable(self, m: Module, flags: Value, mode: Value, scratch: Value) -> dict[tuple[Csr, ...], Any]:
        """The CSRs that are not always zero, with their values for the instruction in X, less the lane."""
        config, x = self._config, self.x
        flags, mode = wire(m, flags, "flags"), wire(m, mode, "frm")
        global_warp = Cat(x.warp, self.core)
        return {
            (Csr.FFLAGS,): flags,
            (Csr.FRM,): mode,
            (Csr.FCSR,): Cat(flags, mode),
            (Csr.MISA,): MISA_VALUE,
            (Csr.MSCRATCH,): scratch,
            (Csr.RECONVERGE,): Cat(bits.bit_select(x.warp, 1) for bits in (self.automatic, self.directed)),
            (Csr.YIELDED,): self.yielded.bit_select(x.warp, 1),
            (Csr.MCYCLE, Csr.CYCLE_2020): self.cycles[:32],
            (Csr.MCYCLE_H, Csr.CYCLE_H_2020): self.cycles[32:],
            (Csr.MINSTRET,): self.thread_instructions[:32],
            (Csr.MINSTRET_H,): self.thread_instructions[32:],
            (Csr.INSTRET_2020,): self.warp_instructions[:32],
            (Csr.INSTRET_H_2020,): self.warp_instructions[32:],
            (Csr.THREAD_ID, Csr.THREAD_ID_2020): 0,
            (Csr.WARP_ID, Csr.WARP_ID_2020): x.warp,
            (Csr.CORE_ID, Csr.CORE_ID_2020): self.core,
            (Csr.GLOBAL_WARP_ID_2020,): global_warp,
            (Csr.MHARTID, Csr.GLOBAL_THREAD_ID_2020): Cat(Const(0, log2(config.threads)), global_warp),
            (Csr.ACTIVE_WARPS,): self.live[:32],
            (Csr.ACTIVE_THREADS,): x.mask,
            (Csr.NUM_THREADS, Csr.NUM_THREADS_2020): config.threads,
            (Csr.NUM_WARPS, Csr.NUM_WARPS_2020): config.warps,
            (Csr.NUM_CORES, Csr.NUM_CORES_2020): config.cores,
            (Csr.LOCAL_MEM_BASE,): LOCAL_MEMORY_BASE,
            (Csr.LOCAL_MEM_SIZE,): config.local_memory_bytes,
        }
