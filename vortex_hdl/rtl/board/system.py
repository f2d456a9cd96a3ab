"""Everything on a board's FPGA but its PLL and pads."""

from typing import Any

from amaranth import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config
from .block_ram import BlockRamController
from .host_spaces import HostSpaces
from .link import SerialLink
from .link_protocol import WindowGeometry
from .memories import BlockRam, Sdram
from .ram_arbiter import RamArbiter
from .sdram import SdramController, SdramPins
from .window_table import WindowTable

#: `error` is lit by a damaged frame or an unmapped write, until the next run.
Leds = wiring.Signature({"ready": Out(1), "running": Out(1), "link": Out(1), "error": Out(1)})

BUS_BYTES = 4


class BoardSystem(wiring.Component):
    """A GPU with a memory port of BUS_BYTES, its RAM, and a serial link to a host."""

    def __init__(
        self, gpu: Any, config: Config, memory: Sdram | BlockRam, *, clock_hz: float, baud: float
    ) -> None:
        self._gpu, self._config, self._memory = gpu, config, memory
        self._clock_hz, self._baud = clock_hz, baud
        members = {"rx": In(1, init=1), "tx": Out(1, init=1), "leds": Out(Leds)}
        super().__init__(members | ({"sdram": Out(SdramPins)} if isinstance(memory, Sdram) else {}))

    def elaborate(self, platform: object) -> Module:
        m = Module()
        memory, leds = self._memory, self.leds
        m.submodules.gpu = gpu = self._gpu
        m.submodules.link = link = SerialLink(self._clock_hz / self._baud)
        column_bits = memory.column_bits if isinstance(memory, Sdram) else 0
        m.submodules.spaces = spaces = HostSpaces(
            self._config, clock_hz=self._clock_hz, ram_bytes=memory.size, column_bits=column_bits
        )
        m.submodules.windows = windows = WindowTable(WindowGeometry(memory.size))
        m.submodules.arbiter = arbiter = RamArbiter(full_rate=isinstance(memory, BlockRam))
        if isinstance(memory, Sdram):
            m.submodules.sdram_controller = ram = SdramController(memory, self._clock_hz)
            wiring.connect(m, ram.pins, wiring.flipped(self.sdram))
            m.d.comb += leds.ready.eq(ram.initialized)
        else:
            m.submodules.block_ram = ram = BlockRamController(memory)
            m.d.comb += leds.ready.eq(1)

        m.d.comb += [link.rx.eq(self.rx), self.tx.eq(link.tx)]
        wiring.connect(m, link.bus, spaces.link)
        wiring.connect(m, spaces.control, gpu.control)
        wiring.connect(m, gpu.console, spaces.console)
        wiring.connect(m, spaces.windows, windows.update)
        wiring.connect(m, spaces.ram, arbiter.host)
        wiring.connect(m, arbiter.ram, ram.bus)
        connect_memory(m, gpu.memory, windows, arbiter)

        m.d.sync += [leds.running.eq(gpu.busy), leds.link.eq(link.busy)]
        starting = gpu.busy & ~leds.running
        m.d.sync += leds.error.eq(leds.error & ~starting | link.damaged | windows.write_error)
        return m


def connect_memory(m: Module, port: Any, windows: WindowTable, arbiter: RamArbiter) -> None:
    """A write that has left the table counts as landed: whatever follows it reaches the RAM later."""
    wiring.connect(m, windows.output, arbiter.gpu_request)
    request, response, result = port.request, port.response, arbiter.gpu_response
    m.d.comb += [
        windows.input.valid.eq(request.valid),
        windows.input.payload.write.eq(request.write),
        windows.input.payload.address.eq(request.address[2:]),
        windows.input.payload.mask.eq(request.mask),
        windows.input.payload.data.eq(request.data),
        request.ready.eq(windows.input.ready),
        response.valid.eq(result.valid),
        response.data.eq(result.payload.data),
        response.error.eq(result.payload.error),
        result.ready.eq(response.ready),
        port.writes_pending.eq(windows.writes_pending),
        port.write_error.eq(windows.write_error),
        port.write_error_address.eq(windows.write_error_address),
    ]
