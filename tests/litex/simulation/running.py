"""litex_sim as a board: its Ethernet is on this machine's loopback, and its bridge on a pseudo-terminal."""

import json
import os
import re
import select
import socket
import subprocess
import sys
import threading
import tty
from contextlib import ExitStack
from importlib import metadata
from pathlib import Path

from tests.litex.simulation import network
from tests.support import ROOT, TINY
from vortex_hdl.backends.board.bridges import Uartbone
from vortex_hdl.files import PACKAGE
from vortex_hdl.tools.cache import cached, digest, digest_sources

#: Only a hang reaches it.
PATIENCE = 600
#: LiteEth answers to the port that it listens on, so the board needs another address than the host's.
_LOOPBACK = "127.0.0.2"


def built(kind):
    """The directory of an SoC of `soc.py`."""
    here = Path(__file__).parent
    sources = digest_sources(
        *(here / name for name in ("soc.py", "network.py", "sockets")),
        *(PACKAGE / name for name in ("rtl", "isa", "config.py")),
        *(
            PACKAGE / "litex" / f"{name}.py"
            for name in ("core", "generation", "integration", "targets", "verilog")
        ),
    )
    key = digest(sources, repr(TINY), *map(metadata.version, ("litex", "litedram", "liteeth", "amaranth")))

    def build(directory):
        command = [sys.executable, "-m", "tests.litex.simulation.soc", kind, directory]
        done = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        assert done.returncode == 0, done.stdout[-4000:]

    return cached("litex", f"{kind}-{key}", build, watch=["gateware/obj_dir/Vsim", "csr.json"])


def unharmed(packet):
    return [packet]


class SimulatedSoc:
    """`ports` has what `--port` takes, by bridge.

    A test may replace `to_board` and `to_host`, which turn each datagram or run of bytes into a list of them.
    """

    def __init__(self, directory, mailbox=None):
        self.to_board = self.to_host = unharmed
        self.directory, self.map = directory, json.loads((directory / "csr.json").read_text())
        self._console, self._printed, self._stopping = b"", threading.Condition(), False
        self._cleanup = cleanup = ExitStack()

        self._udp = cleanup.enter_context(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
        self._udp.bind((_LOOPBACK, 0))
        self._terminal, device = os.openpty()
        for descriptor in self._terminal, device:
            cleanup.callback(os.close, descriptor)
        tty.setraw(device)
        self.device, setting = os.ttyname(device), f"mailbox={mailbox:#x}" if mailbox else ""
        self.ports = {
            "udp": f"udp://{_LOOPBACK}:{self._udp.getsockname()[1]}?{setting}".rstrip("?"),
            "uartbone": f"uartbone://{self.device}?baud=3000000&{setting}".rstrip("&"),
        }

        pairs = {pads: socket.socketpair(type=socket.SOCK_SEQPACKET) for pads in ("serial", "bridge", "eth")}
        self._pads = {pads: cleanup.enter_context(ours) for pads, (ours, _) in pairs.items()}
        theirs = {f"SOCKET_{pads}": end.detach() for pads, (_, end) in pairs.items()}
        self._process = subprocess.Popen(
            ["obj_dir/Vsim"], cwd=directory / "gateware", pass_fds=list(theirs.values()),
            env={name: str(descriptor) for name, descriptor in theirs.items()}, stdout=subprocess.DEVNULL,
        )  # fmt: skip
        for descriptor in theirs.values():
            os.close(descriptor)
        self._thread = threading.Thread(target=self._relay, daemon=True)
        self._thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._stopping = True
        self._process.kill()
        self._process.wait()
        self._thread.join()
        self._cleanup.close()

    def type(self, line):
        self._pads["serial"].send(f"{line}\n".encode())

    def console_until(self, text):
        """What the CPU has printed since the last call, up to `text`."""
        with self._printed:
            assert self._printed.wait_for(lambda: text.encode() in self._console, PATIENCE), self._console
            before, _, self._console = self._console.partition(text.encode())
        return before.decode()

    def await_bios(self):
        assert "Memtest OK" in self.console_until("Console")
        self.console_until("> ")

    def wait_cycles(self, cycles):
        """Keeps time through the BIOS's console, since a bridge may be out of step."""
        end = self._uptime() + cycles
        while self._uptime() < end:
            pass

    def _uptime(self):
        self.type("uptime")
        return int(re.search(r"(\d+) sys_clk cycles", self.console_until("> "))[1])

    def read(self, address, count=1):
        """Reads the SoC's bus, as its CPU would. The serial bridge must not be in use."""
        return self._on_bus(lambda bridge: list(bridge.read(address, count, PATIENCE)))

    def write(self, address, words):
        def write(bridge):
            for first in range(0, len(words), bridge.burst_words):
                bridge.write(address + 4 * first, words[first : first + bridge.burst_words])
                assert bridge.read(self.register("ctrl_scratch"), 1, PATIENCE)

        self._on_bus(write)

    def reset(self):
        self._on_bus(lambda bridge: bridge.write(self.register("ctrl_reset"), [1]))

    def register(self, name):
        return self.map["csr_registers"][name]["addr"]

    def base(self, region):
        return self.map["memories"][region]["base"]

    def _on_bus(self, action):
        bridge = Uartbone(self.device, 3_000_000)
        try:
            return action(bridge)
        finally:
            bridge.close()

    def _relay(self):
        serial, bridge, eth = self._pads.values()
        while not self._stopping:
            for source in select.select([serial, bridge, eth, self._udp, self._terminal], [], [], 0.05)[0]:
                if source is self._udp:
                    datagram, self._host = source.recvfrom(2048)
                    for each in self.to_board(datagram):
                        eth.send(network.frame_of(each))
                elif source == self._terminal:
                    for each in filter(None, self.to_board(os.read(source, 2048))):
                        bridge.send(each)
                elif not (data := self._receive(source)):
                    return
                elif source is serial:
                    with self._printed:
                        self._console += data
                        self._printed.notify_all()
                elif source is bridge:
                    os.write(self._terminal, b"".join(self.to_host(data)))
                elif answer := network.arp_answer(data):
                    eth.send(answer)
                elif datagram := network.payload_of(data):
                    for each in self.to_host(datagram):
                        self._udp.sendto(each, self._host)

    def _receive(self, source):
        try:
            return source.recv(2048)
        except ConnectionResetError:
            return b""
