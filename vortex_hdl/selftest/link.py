"""The link, with no help from the RAM: its frames are retried, so a poor line shows only as losses."""

import time

from ..backends.board import BoardBackend
from ..backends.board.link import TIMEOUT_SETTING, reads, writes
from ..errors import InputError, ToolError
from ..isa.control import Register
from ..rtl.board.link_protocol import BoardWord, Space
from .stage import Failure, Subject, counted, size_text

#: So few that a frame fits the buffer of any adapter.
_ECHOES_IN_A_FRAME = 4
#: A host that was busy for a moment may miss one answer. The count ends early, since each loss is a wait.
_TOLERATED_LOSSES, _CONVINCING_LOSSES = 1, 5

_SERIAL_SILENCE = (
    "LED 0, or green, says that the bitstream is loaded and its clock runs. If it is dark, load it again: "
    "the FPGA forgets it when the power goes.",
    "If that is lit, this may be the wrong port, or a wire may be missing or crossed. "
    "`python -m serial.tools.list_ports -v` lists the ports.",
    "LED 3, or red, says that bytes arrive damaged, as they also do while the host seeks a rate below "
    "3 Mbaud. Set `baud=115200` in the board's file, and build again.",
)
_BRIDGE_SILENCE = (
    "Watch the BIOS's console while you reset the board. It must get through its memory test.",
    "For udp://, `ping` the board, and give this host an address on its subnet. For uartbone://, name the "
    "SoC's rate with ?baud=N.",
)
#: Words of an error, and the cure.
_CURES = {
    "Permission denied": "Join the group that owns the port, usually dialout or uucp, and log in again.",
    "another program is using": "Close that program: a terminal, a litex_server, or another vortex-hdl.",
    "resource busy": "Close the program that has it. ModemManager takes a new port for half a minute.",
    "No such file": "Plug the board in with a cable that carries data, not only power. "
    "If the port vanished while you loaded the bitstream, wait a moment; it may come back with a new number.",
    "another version": "Build the bitstream again with the vortex-hdl that is installed here, and load it.",
}


def connect(port: str | None) -> BoardBackend:
    try:
        return BoardBackend(None, port)
    except (InputError, ToolError) as error:
        cures = [cure for words, cure in _CURES.items() if words in str(error)]
        if not cures and isinstance(error, InputError):
            raise
        silence = _BRIDGE_SILENCE if "://" in str(port) else _SERIAL_SILENCE
        raise Failure(str(error), *(cures or silence)) from None


def check(subject: Subject) -> str:
    _check_short_frames(subject)
    backend, config, transfers = subject.backend, subject.backend.config, _long_transfers(subject)
    shape = ", ".join(map(counted, (config.cores, config.warps, config.threads), ("core", "warp", "lane")))
    ram = f"{size_text(backend.memory_bytes)} of {'SDRAM' if subject.has_sdram else 'RAM'}"
    return f"{shape} at {backend.clock_hz / 1e6:.4g} MHz, with {ram}; {transfers}"


def answers(subject: Subject) -> bool:
    try:
        subject.link.run(reads(Space.BOARD, BoardWord.MAGIC))
    except ToolError:
        return False
    return True


def remedies_for_losses(subject: Subject) -> tuple[str, ...]:
    line = (
        "For Ethernet, join the board straight to this host. For UARTBone, build with a lower baud rate."
        if subject.link.is_bridge
        else "Set a lower `baud` in the board's file, 1000000 or 115200, and build again."
    )
    return (
        "Try another cable, as short as you have, and no hub.",
        line,
        f"If answers are only slow, as from a simulator or through a virtual machine, set {TIMEOUT_SETTING} "
        f"to more than {subject.link.timeout:g} seconds.",
    )


def _check_short_frames(subject: Subject) -> None:
    link, word = subject.link, Register.ARGUMENT // 4
    before, answered, lost = link.retries, 0, 0
    while answered < subject.effort.frames and lost < _CONVINCING_LOSSES:
        values, commands = [subject.random.getrandbits(32) for _ in range(_ECHOES_IN_A_FRAME)], []
        for value in values:
            commands += writes(Space.GPU, word, value) + reads(Space.GPU, word)
        if link.words(commands) != values:
            raise Failure(
                "frames arrive whole, but a register forgets what it is given", subject.slower_clock
            )
        answered, lost = answered + 1, link.retries - before
    if lost > _TOLERATED_LOSSES:
        finding = f"{lost} of {answered + lost} short frames were lost or damaged"
        raise Failure(finding, *remedies_for_losses(subject))


def _long_transfers(subject: Subject) -> str:
    """An adapter with a small buffer loses long frames. That is no failure, since the link shortens them."""
    link, size = subject.link, subject.effort.transfer_bytes
    before, start = link.retries, time.monotonic()
    link.run(writes(Space.RAM, 0, subject.random.randbytes(size)) + reads(Space.RAM, 0, size // 4))
    rate, lost = 2 * size / (time.monotonic() - start), link.retries - before
    return f"{rate / 1000:,.1f} kB/s" + (f", after losing {counted(lost, 'long frame')}" if lost else "")
