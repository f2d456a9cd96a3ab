"""Memory and a CPU for each bus, made of cocotbext-axi's and cocotbext-wishbone's models."""

import logging
from itertools import count

from cocotb.clock import Clock
from cocotb.triggers import ClockCycles
from cocotbext.axi import AxiBus, AxiLiteBus, AxiLiteMaster, AxiResp, AxiSlave
from cocotbext.axi.sparse_memory import SparseMemory
from cocotbext.wishbone.driver import WBOp, WishboneMaster
from cocotbext.wishbone.monitor import WishboneSlave

ACK, ERR = 1, 2


async def reset(dut):
    logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.ERROR)
    Clock(dut.clk, 10, "ns").start(start_high=False)
    dut.rst.value = 1
    await ClockCycles(dut.clk, 4)
    dut.rst.value = 0


def stalls(random):
    """Mostly short stalls, and now and then one so long that the other channels overtake."""
    while True:
        yield from [False] * random.randint(1, 12)
        yield from [True] * random.choice([0, 1, 1, 2, 3, random.randint(0, 25)])


class Target:
    """Memory that answers with an error where `refuses(address)`. `bursts` counts those of several beats."""

    def __init__(self, refuses):
        self.memory, self.refuses, self.bursts = SparseMemory(1 << 32), refuses, 0


def channels_of(port):
    writes, reads = port.write_if, port.read_if
    return writes.aw_channel, writes.w_channel, writes.b_channel, reads.ar_channel, reads.r_channel


class AxiMemory(Target):
    def __init__(self, dut, prefix, random, refuses):
        super().__init__(refuses)
        self._length = getattr(dut, f"{prefix}_arlen")
        slave = AxiSlave(AxiBus.from_prefix(dut, prefix), dut.clk, dut.rst, target=self)
        for channel in channels_of(slave):
            channel.set_pause_generator(stalls(random))
            channel.queue_occupancy_limit = 8

    async def read(self, address, size):
        self.bursts += int(self._length.value) > 0
        if self.refuses(address):
            raise ValueError(address)
        return self.memory.read(address, size)

    async def write(self, address, data):
        if self.refuses(address):
            raise ValueError(address)
        self.memory.write(address, data)


def _wishbone_names(ours, theirs):
    driven = {name: f"{name}_{ours}" for name in ("cyc", "stb", "we", "adr", "sel")}
    return driven | {
        "datwr": f"dat_{ours}",
        "datrd": f"dat_{theirs}",
        "ack": f"ack_{theirs}",
        "err": f"err_{theirs}",
    }


class WishboneMemory(Target):
    def __init__(self, dut, prefix, random, refuses):
        super().__init__(refuses)
        self._cycle_type, self._promised = getattr(dut, f"{prefix}_cti_o"), None
        self._bus = WishboneSlave(
            dut, prefix, dut.clk, signals_dict=_wishbone_names("o", "i"),
            datgen=(self._read() for _ in count()), ackgen=(self._answer() for _ in count()),
            waitreplygen=(random.choice([0, 0, 0, 1, 5]) for _ in count()),
        ).bus  # fmt: skip

    def _read(self):
        return int.from_bytes(self.memory.read(int(self._bus.adr.value), len(self._bus.sel)), "little")

    def _answer(self):
        bus, address, cycle_type = self._bus, int(self._bus.adr.value), int(self._cycle_type.value)
        if self._promised is None:
            assert cycle_type in (0b000, 0b010)
        else:
            assert (address, bus.we.value) == (self._promised, 0) and cycle_type in (0b010, 0b111)
        self._promised = address + len(bus.sel) if cycle_type == 0b010 else None
        self.bursts += cycle_type == 0b111
        if self.refuses(address):
            return ERR
        if bus.we.value:
            for index, byte in enumerate(int(bus.datwr.value).to_bytes(len(bus.sel), "little")):
                if int(bus.sel.value) >> index & 1:
                    self.memory.write(address + index, bytes([byte]))
        return ACK


class AxiCpu:
    def __init__(self, dut, random):
        self._master = master = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axil"), dut.clk, dut.rst)
        for channel in channels_of(master):
            channel.set_pause_generator(random.random() < 0.3 for _ in count())

    async def read(self, register):
        return await self._master.read_dword(register)

    async def write(self, register, value, size=4):
        """Returns whether the write was accepted."""
        return (await self._master.write(register, int(value).to_bytes(size, "little"))).resp == AxiResp.OKAY


class WishboneCpu:
    def __init__(self, dut, random):
        self._random = random
        self._master = WishboneMaster(dut, "wbs", dut.clk, signals_dict=_wishbone_names("i", "o"))

    async def read(self, register):
        (result,) = await self._master.send_cycle([WBOp(int(register), idle=self._random.randrange(3))])
        return int(result.datrd)

    async def write(self, register, value, size=4):
        (result,) = await self._master.send_cycle([WBOp(int(register), int(value), sel=(1 << size) - 1)])
        return result.ack == ACK
