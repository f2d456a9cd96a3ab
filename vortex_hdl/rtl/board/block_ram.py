"""The FPGA's own RAM, for a board without SDRAM."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In

from ..lib.ram import Ram
from .memories import BlockRam
from .word_bus import WordBus

#: Vendor tools round a RAM's depth up to a power of two, so the whole is made of banks.
_BANK_BITS = 14


class BlockRamController(wiring.Component):
    """Takes an access in every cycle, and answers a read two cycles later."""

    bus: In(WordBus)

    def __init__(self, memory: BlockRam) -> None:
        self._banks = memory.size // 4 >> _BANK_BITS
        super().__init__()

    def elaborate(self, platform: object) -> Module:
        m = Module()
        request, response = self.bus.request, self.bus.response
        access = request.payload
        bank, reading = Signal(range(self._banks)), Signal()
        chosen = access.address[_BANK_BITS:][: len(bank)]
        words = []
        for index in range(self._banks):
            m.submodules[f"bank_{index}"] = ram = Ram(32, 1 << _BANK_BITS, granularity=8)
            m.d.comb += [
                ram.write_enable.eq(Mux(request.valid & access.write & (chosen == index), access.mask, 0)),
                ram.write_address.eq(access.address),
                ram.write_data.eq(access.data),
                ram.read_address.eq(access.address),
            ]
            words.append(ram.read_data)
        m.d.comb += request.ready.eq(1)
        m.d.sync += [bank.eq(chosen), reading.eq(request.valid & ~access.write)]
        m.d.sync += [response.valid.eq(reading), response.payload.eq(Cat(words).word_select(bank, 32))]
        return m
