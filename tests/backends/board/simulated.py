"""A board under Verilator, behind a pseudo-terminal."""

import os
import select
import signal
import subprocess
import threading
import tty

from vortex_hdl import Gpu
from vortex_hdl.backends.simulator.verilate import Recipe, build_simulator
from vortex_hdl.backends.simulator.verilog import design_digest
from vortex_hdl.files import bundled
from vortex_hdl.rtl.board.link_protocol import fingerprint
from vortex_hdl.rtl.board.memories import Sdram
from vortex_hdl.rtl.board.system import BoardSystem
from vortex_hdl.rtl.verilog import to_verilog
from vortex_hdl.tools.cache import cached, digest

CLOCK_HZ = 60e6
#: Far faster than any adapter, since simulated time is dear.
CYCLES_PER_BIT = 4
#: The boards' chip with fewer rows, which makes windows small and so quick to clear.
SMALL_SDRAM = Sdram(row_bits=8)


def system_verilog(gpu, config, memory, clock_hz=CLOCK_HZ):
    system = BoardSystem(gpu, config, memory, clock_hz=clock_hz, baud=clock_hz / CYCLES_PER_BIT)
    return to_verilog(system, "board")


def board_command(verilog, memory, clock_hz=CLOCK_HZ):
    recipe = Recipe(top="board", prefix="Vboard", sources=[bundled("sim") / "board" / "board_main.cpp"])
    chip = memory if isinstance(memory, Sdram) else SMALL_SDRAM
    arguments = clock_hz, CYCLES_PER_BIT, chip.row_bits, chip.column_bits
    return [build_simulator(recipe, verilog, "a board"), *map(str, arguments)]


def gpu_board_command(config):
    """Of a real GPU on SMALL_SDRAM. Several modules of tests need it, so its Verilog is cached too."""

    def generate(entry):
        (entry / "board.v").write_text(system_verilog(Gpu(config), config, SMALL_SDRAM))

    key = digest(design_digest(config), repr((fingerprint(), SMALL_SDRAM, CLOCK_HZ, CYCLES_PER_BIT)))
    return board_command((cached("verilog", f"board-{key}", generate) / "board.v").read_text(), SMALL_SDRAM)


class SimulatedBoard:
    """`port` is its serial port. A test may replace `to_board` and `to_host`, which see what passes."""

    def __init__(self, command):
        self.to_board = self.to_host = lambda data: data
        self._command = command
        self._master, self._slave = os.openpty()
        tty.setraw(self._slave)
        self.port = os.ttyname(self._slave)
        self._power_on()

    def send_to_host(self, data):
        os.write(self._master, data)

    def leak(self):
        """Some cells of the SDRAM lose a bit, as if it had long gone without refresh."""
        self._process.send_signal(signal.SIGUSR1)

    def power_cycle(self):
        self._power_off()
        self._power_on()

    def pull_cable(self):
        if self._master is not None:
            self._power_off()
            os.close(self._master)
            os.close(self._slave)
            self._master = None

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.pull_cable()

    def _power_on(self):
        self._process = subprocess.Popen(
            self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        )
        self._stopping = False
        self._thread = threading.Thread(target=self._relay, daemon=True)
        self._thread.start()

    def _power_off(self):
        self._stopping = True
        self._thread.join()
        self._process.communicate(timeout=60)
        assert self._process.returncode == 0, "The SDRAM model saw a breach"

    def _relay(self):
        from_board = self._process.stdout.fileno()
        while not self._stopping:
            for source in select.select([self._master, from_board], [], [], 0.05)[0]:
                if not (data := os.read(source, 4096)):
                    return
                if source == from_board:
                    self.send_to_host(self.to_host(data))
                else:
                    self._process.stdin.write(self.to_board(data))
