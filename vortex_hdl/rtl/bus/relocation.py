"""Moves ranges of the GPU's addresses to where an SoC has its RAM."""

from amaranth import Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..lib.bits import lowest, select
from ..memory.address import is_uncached
from ..ports import MemoryPort
from .registers import CONTROL_ADDRESS_BITS, WINDOW_ALIGNMENT_BITS, WINDOW_STRIDE, WINDOWS, SocRegister


class RelocatedPort(wiring.Signature):
    """A `MemoryPort` with the bus's addresses. Those do not tell I/O from memory, so a request has `io`."""

    def __init__(self, bus_bytes: int) -> None:
        members = dict(MemoryPort(bus_bytes).members.items())
        request = wiring.Signature(dict(members["request"].signature.members.items()) | {"io": Out(1)})
        super().__init__(members | {"request": Out(request)})


class Relocation(wiring.Component):
    """Applies the WINDOW registers to each request, in one cycle. The rest of the port passes through."""

    def __init__(self, bus_bytes: int) -> None:
        super().__init__({
            "gpu": In(MemoryPort(bus_bytes)), "memory": Out(RelocatedPort(bus_bytes)),
            "write": In(1), "address": In(CONTROL_ADDRESS_BITS), "write_data": In(32),
            "enabled": In(1, init=1),
        })  # fmt: skip

    def elaborate(self, platform: object) -> Module:
        m = Module()
        gpu, memory = self.gpu, self.memory
        offset, page = (
            gpu.request.address[:WINDOW_ALIGNMENT_BITS],
            gpu.request.address[WINDOW_ALIGNMENT_BITS:],
        )

        matches, masks, targets = [], [], []
        for index in range(WINDOWS):
            registers = SocRegister.WINDOW_BASE, SocRegister.WINDOW_MASK, SocRegister.WINDOW_TARGET
            base, mask, target = values = [
                Signal(len(page), name=f"{r.name.lower()}_{index}") for r in registers
            ]
            for register, value in zip(registers, values, strict=True):
                with m.If(self.write & (self.address == register + index * WINDOW_STRIDE)):
                    m.d.sync += value.eq(self.write_data[WINDOW_ALIGNMENT_BITS:])
            matches.append(self.enabled & mask[-1] & (page & mask == base))
            masks.append(mask)
            targets.append(target)
        window = lowest(m, Cat(matches))

        request = memory.request
        m.d.comb += gpu.request.ready.eq(~request.valid | request.ready)
        with m.If(gpu.request.ready):
            m.d.sync += [getattr(request, name).eq(getattr(gpu.request, name)) for name in _COPIED]
            m.d.sync += request.address.eq(
                Cat(offset, page & ~select(window, masks) | select(window, targets))
            )
            m.d.sync += request.io.eq(is_uncached(gpu.request.address))

        wiring.connect(m, wiring.flipped(memory.response), wiring.flipped(gpu.response))
        m.d.comb += [
            gpu.writes_pending.eq(memory.writes_pending | request.valid & request.write),
            gpu.write_error.eq(memory.write_error),
            gpu.write_error_address.eq(memory.write_error_address),
        ]
        return m


_COPIED = "valid", "write", "mask", "data"
