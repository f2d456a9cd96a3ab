"""The host's end of a bridge, against the real mailbox in Amaranth's simulator, with no LiteX between."""

import socket
import struct
from random import Random

import pytest
from amaranth.sim import Simulator

from tests.rtl.copier import Copier
from tests.support import TINY
from vortex_hdl import Device, InputError, ToolError
from vortex_hdl.backends.board.bridge_link import BridgeLink, encode_request
from vortex_hdl.backends.board.bridges import Bridge, Uartbone
from vortex_hdl.backends.board.link import TIMEOUT_SETTING, reads, writes
from vortex_hdl.isa.control import Command, Register
from vortex_hdl.rtl.board.link_protocol import Space
from vortex_hdl.rtl.board.mailbox_protocol import BUFFER_WORDS, DOORBELL
from vortex_hdl.rtl.bus.litex import LitexGpu
from vortex_hdl.rtl.bus.sharing import MainRam

RAM = MainRam(origin=0x4000_0000, size=1 << 20, host_bytes=1 << 16, port_bytes=16)
START = writes(Space.GPU, Register.COMMAND // 4, Command.START)


class SimulatedBridge(Bridge):
    """A test may replace `requests`, which turns a write into a list of them, and `answers`."""

    burst_words = 8

    def __init__(self):
        self.requests, self.answers = lambda *write: [write], lambda words: words
        self.dram, self.memory_ready, self._job = {}, 1, None
        self._core = LitexGpu(Copier(), TINY, RAM, clock_hz=1e6)
        self._simulator = Simulator(self._core)
        self._simulator.add_clock(1e-6)
        self._simulator.add_testbench(self._master, background=True)
        self._simulator.add_testbench(self._dram, background=True)

    def write(self, address, words):
        for start, burst in self.requests(address, words):
            for index, word in enumerate(burst):
                self.access("mailbox", start + 4 * index, word)

    def read(self, address, count, timeout):
        return self.answers([self.access("mailbox", address + 4 * index) for index in range(count)])

    def close(self):
        pass

    def access(self, port, address, word=None):
        self._job = getattr(self._core, port), address, word
        while self._job:
            self._simulator.advance()
        return self._answer

    async def _master(self, context):
        while True:
            context.set(self._core.memory_ready, self.memory_ready)
            if self._job:
                bus, address, word = self._job
                wires = {"adr": address, "dat": word or 0, "sel": 15, "we": word is not None, "cyc": 1}
                for name, value in wires.items():
                    context.set(getattr(bus, f"{name}_i"), value)
                context.set(bus.stb_i, 1)
                (self._answer,) = await context.tick().sample(bus.dat_o).until(bus.ack_o)
                context.set(bus.stb_i, 0)
                self._job = None
            await context.tick()

    async def _dram(self, context):
        port = self._core.dram
        context.set(port.cmd_ready, 1)
        async for *_, valid, write, address in context.tick().sample(
            port.cmd_valid, port.cmd_we, port.cmd_addr
        ):
            context.set(port.wdata_ready, valid & write)
            context.set(port.rdata_valid, valid & ~write)
            if valid:
                line = self.dram.setdefault(address, bytearray(16))
                for index, byte in enumerate(context.get(port.wdata_data).to_bytes(16, "little")):
                    if write and context.get(port.wdata_we) >> index & 1:
                        line[index] = byte
                context.set(port.rdata_data, int.from_bytes(line, "little"))


@pytest.fixture
def bridge(monkeypatch):
    monkeypatch.setenv(TIMEOUT_SETTING, "60")
    return SimulatedBridge()


def connect(bridge):
    return BridgeLink("the bench", lambda: bridge, 0)


def runs(link):
    return link.words(reads(Space.GPU, Register.EXIT_CODE // 4))[0] & 0xFF


def test_words_reach_the_hosts_share_through_damage_either_way(bridge):
    link, random = connect(bridge), Random(1)
    data = bytes(random.choices(b"\x00\x01\x04\x7d\x7e\x5d\xff", k=32))

    def damaged(words):
        return [word ^ (random.random() < 0.03) << random.randrange(32) for word in words]

    bridge.requests, bridge.answers = lambda address, words: [(address, damaged(words))], damaged
    link.run(writes(Space.RAM, 3, data))
    assert link.run(reads(Space.RAM, 3, 8)) == data and link.retries
    first = (RAM.size - RAM.host_bytes) // 16
    assert b"".join(bridge.dram.pop(first + line) for line in range(3))[12:44] == data and not bridge.dram


def test_a_start_is_carried_out_once_though_it_is_retried_repeated_and_replayed(bridge):
    link, sent = connect(bridge), []
    bridge.requests = lambda *write: sent.append(write) or [write, write]
    bridge.answers = lambda words: words if link.retries else None
    link.run(START, once=True)
    assert link.retries and runs(link) == 1
    for address, words in sent[:]:
        bridge.write(address, words)
    assert runs(link) == 1


def test_a_lost_request_is_not_answered_with_the_reply_before_it(bridge):
    link = connect(bridge)
    assert runs(link) == 0
    bridge.requests = lambda *write: []
    with pytest.raises(ToolError, match="no sound answer in 10 tries"):
        runs(link)


def test_a_host_that_was_displaced_starts_nothing(bridge):
    first, second = connect(bridge), connect(bridge)
    with pytest.raises(ToolError, match="reset or taken over"):
        first.run(START, once=True)
    assert runs(second) == 0
    assert bridge.access("registers", Register.EXIT_CODE) == 0
    with pytest.raises(ToolError, match="reset or taken over"):
        second.run(START, once=True)
    assert bridge.access("registers", Register.EXIT_CODE) == 0


def test_a_host_waits_for_the_bios_but_not_for_ever(bridge, monkeypatch):
    monkeypatch.setenv(TIMEOUT_SETTING, "0.003")
    bridge.memory_ready = 0
    with pytest.raises(ToolError, match="has not set up its DRAM"):
        connect(bridge)


def test_the_longest_request_fits_and_has_no_byte_that_a_bridge_could_take_for_a_command():
    for byte in range(256):
        *words, last = encode_request(bytes([byte]) * (4 + BridgeLink._command_bytes))
        assert len(words) < BUFFER_WORDS and last == DOORBELL and DOORBELL not in words
        assert not set(struct.pack(f"<{len(words)}I", *words)) & set(Uartbone.COMMANDS)


@pytest.mark.parametrize(
    ("port", "message"),
    [
        ("http://127.0.0.1", "must be a serial port, udp://"),
        ("udp://", "must be a serial port"),
        ("udp://127.0.0.1:0", "must be a serial port"),
        ("udp://127.0.0.1:99999", "out of range"),
        ("udp://127.0.0.1?baud=9600", "no setting 'baud', only mailbox"),
        ("tcp://127.0.0.1?mailbox=12", "multiple of 0x2000"),
        ("uartbone://absent?baud=fast", "baud must be a whole number"),
        ("uartbone://absent", "absent: No such file"),
    ],
)
def test_a_bad_port_is_refused(port, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        Device(backend="board", port=port)


def test_a_network_port_with_no_bridge_is_an_error(monkeypatch):
    monkeypatch.setenv(TIMEOUT_SETTING, "0.01")
    with socket.socket(type=socket.SOCK_DGRAM) as silent, socket.socket() as closed:
        silent.bind(("127.0.0.2", 0))
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(ToolError, match="No bridge of LiteX answers"):
            Device(backend="board", port=f"udp://127.0.0.2:{silent.getsockname()[1]}")
        with pytest.raises(InputError, match="Connection refused"):
            Device(backend="board", port=f"tcp://127.0.0.1:{closed.getsockname()[1]}")
