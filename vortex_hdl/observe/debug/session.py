"""Answers GDB's packets, and tells it when the GPU has stopped."""

from collections.abc import Callable
from enum import IntEnum
from pathlib import Path

from . import documents
from .connection import INTERRUPT, PACKET_BYTES, Connection, Disconnected
from .records import Hit, Pause, Point
from .target import PC, Target

_FEATURES = (
    f"PacketSize={PACKET_BYTES:x};QStartNoAckMode+;multiprocess+;swbreak+;hwbreak+;vContSupported+;"
    "exec-events+;qXfer:features:read+;qXfer:threads:read+;qXfer:exec-file:read+"
)
_REASONS = {
    Point.SOFTWARE: "swbreak:;", Point.HARDWARE: "hwbreak:;", Point.WRITE: "watch:{:x};",
    Point.READ: "rwatch:{:x};", Point.ACCESS: "awatch:{:x};",
}  # fmt: skip
_ERROR = "E01"


class Signal(IntEnum):
    """As GDB numbers them on every host."""

    INTERRUPT, ILLEGAL, TRAP, ABORT, BUS, SEGMENTATION = 2, 4, 5, 6, 10, 11


class Killed(Exception):
    """The user asked GDB to end the program."""


class Detached(Disconnected):
    """The user asked GDB to leave the program to itself."""


class Session:
    """GDB's view of a device, from run to run. While it is `stopped`, the GPU must not advance.

    The lanes of a warp reach a breakpoint together, but GDB hears of one thread at a time, and steps that
    one past it. That moves the whole warp. So the others are shown *behind*, with the registers that they
    had, until each has been reported too. This is what lets a condition pick out one work-item.
    """

    def __init__(self, connection: Connection, target: Target, file: Path | None) -> None:
        self._connection, self._target, self._file = connection, target, file
        self._breakpoints: set[tuple[int, int, int]] = set()
        self._behind: dict[int, list[int]] = {}
        #: The thread that the GPU last stopped for, and the one whose registers and local memory GDB means.
        self._focus = self._selected = 0
        self._last_stop = f"T{Signal.TRAP:02x}thread:{_id(0)};"
        self._documents: dict[str, bytes] = {}
        self.stopped = True

    def begin_run(self, target: Target, file: Path | None) -> None:
        """GDB takes another program for an `exec`: it loads the file, and sets its breakpoints again."""
        self._target, self._behind, self._focus = target, {}, 0
        if file and file != self._file and not self.stopped:
            self._breakpoints.clear()
            self.stop(Signal.TRAP, 0, f"exec:{bytes(file).hex()};")
        self._file = file
        target.resume(0, self._breakpoints, None, None)

    def serve(self, seconds: float) -> None:
        """Answers one packet, if it comes in time."""
        packet = self._connection.receive(seconds)
        if packet == INTERRUPT:
            if not self.stopped:
                warp = self._target.machine.next_warp()
                self.stop(Signal.INTERRUPT, self._target.first_thread(warp) if warp else self._focus)
        elif packet is not None:
            try:
                reply = self._answer(packet.decode("ascii"))
            except (ValueError, LookupError):
                reply = _ERROR
            if reply is not None:
                self._connection.send(reply)

    def report(self, hit: Hit) -> None:
        threads = [hit.thread + lane for lane in range(hit.lanes.bit_length()) if hit.lanes >> lane & 1]
        first = self._focus if self._focus in threads else threads[0]
        if hit.pause == Pause.STEPPED:
            return self.stop(Signal.TRAP, first)
        if hit.point <= Point.HARDWARE:
            self._behind = {thread: self._target.registers(thread) for thread in threads if thread != first}
        self.stop(Signal.TRAP, first, _REASONS[Point(hit.point)].format(hit.address))

    def stop(self, signal: Signal, thread: int, reason: str = "", message: str = "") -> None:
        text = f"{message}\n".encode(errors="replace") if message else b""
        for start in range(0, len(text), PACKET_BYTES // 4):
            self._connection.send(f"O{text[start : start + PACKET_BYTES // 4].hex()}")
        self._focus = self._selected = thread
        self._last_stop, self.stopped = f"T{signal:02x}thread:{_id(thread)};", True
        self._connection.send(self._last_stop + reason)

    def exit(self, status: int) -> None:
        if not self.stopped:
            self._connection.send(f"W{status:02x};process:1")

    def _answer(self, packet: str) -> str | bytes | None:
        handlers: dict[str, Callable[[str], str | bytes | None]] = {
            "qSupported": lambda _: _FEATURES, "qAttached": lambda _: "1",
            "vCont?": lambda _: "vCont;c;C;s;S",
            "qC": lambda rest: "" if rest else f"QC{_id(self._focus)}", "?": lambda _: self._last_stop,
            "QStartNoAckMode": self._stop_acknowledging, "qXfer:": self._transfer, "vCont;": self._resume,
            "H": self._select, "T": self._is_alive, "g": self._read_registers, "P": self._write_register,
            "m": self._read_memory, "M": self._write_memory, "Z": self._insert, "z": self._remove,
            "c": lambda _: self._resume("c"), "s": lambda _: self._resume(f"s:{_id(self._focus)}"),
            "D": lambda _: self._leave(Detached()), "k": lambda _: self._leave(Killed()),
            "vKill": lambda _: self._leave(Killed()),
        }  # fmt: skip
        name = next(filter(packet.startswith, handlers), None)
        return "" if name is None else handlers[name](packet.removeprefix(name))

    def _stop_acknowledging(self, _: str) -> str:
        self._connection.acknowledges = False
        return "OK"

    def _leave(self, how: Exception) -> None:
        self._connection.send("OK")
        raise how

    def _transfer(self, request: str) -> bytes:
        kind, _, _, extent = request.split(":")
        start, size = _numbers(extent)
        if start == 0 and kind == "threads":
            entries = ((_id(thread), *self._target.names(thread)) for thread in self._target.threads)
            self._documents[kind] = documents.threads(entries)
        elif kind == "features":
            self._documents[kind] = documents.architecture()
        elif kind == "exec-file" and self._file:
            self._documents[kind] = bytes(self._file)
        rest, size = self._documents[kind][start:], min(size, PACKET_BYTES // 2)
        return (b"m" if len(rest) > size else b"l") + rest[:size]

    def _thread(self, text: str) -> int | None:
        """None stands for any thread, or all."""
        number = int(text.partition(".")[2] or "0" if text.startswith("p") else text or "0", 16)
        return None if number <= 0 else self._target.threads[number - 1]

    def _select(self, request: str) -> str:
        if (thread := self._thread(request[1:])) is not None and request[0] == "g":
            self._selected = thread
        return "OK"

    def _is_alive(self, request: str) -> str:
        self._thread(request)
        return "OK"

    def _read_registers(self, _: str) -> str:
        values = self._behind.get(self._selected) or self._target.registers(self._selected)
        return "".join(value.to_bytes(4, "little").hex() for value in values)

    def _write_register(self, request: str) -> str:
        name, _, text = request.partition("=")
        [number], value = _numbers(name), int.from_bytes(bytes.fromhex(text)[:4], "little")
        self._target.set_register(self._selected, number, value)
        if self._selected in self._behind:
            self._behind[self._selected][number] = value
        return "OK"

    def _read_memory(self, request: str) -> str:
        address, size = _numbers(request)
        return self._target.read(self._selected, address, min(size, PACKET_BYTES // 2)).hex()

    def _write_memory(self, request: str) -> str:
        extent, _, data = request.partition(":")
        self._target.write(self._selected, _numbers(extent)[0], bytes.fromhex(data))
        return "OK"

    def _insert(self, request: str) -> str:
        self._breakpoints.add(_breakpoint(request))
        return "OK"

    def _remove(self, request: str) -> str:
        self._breakpoints.discard(_breakpoint(request))
        return "OK"

    def _resume(self, request: str) -> None:
        """Other warps run even when GDB resumes one thread alone, as it may be waiting for them."""
        actions = [
            (action[0].lower(), self._thread(action.partition(":")[2])) for action in request.split(";")
        ]
        if any(kind not in "cs" for kind, _ in actions):
            raise ValueError(request)
        kind, thread = actions[0]
        stepping = (self._focus if thread is None else thread) if kind == "s" else None
        only = thread if len(actions) == 1 else None
        if stepping is not None and self._behind.pop(stepping, None):
            return self.stop(Signal.TRAP, stepping)
        if stepping is None and only is None and self._report_one_behind():
            return None
        # GDB steps a thread alone to pass a breakpoint, and with the others when the user steps.
        if stepping is None or only is None:
            self._behind.clear()
        self._focus, self.stopped = self._focus if thread is None else thread, False
        self._target.resume(self._focus, self._breakpoints, stepping, only)

    def _report_one_behind(self) -> bool:
        points = {address: point for point, address, _ in self._breakpoints if point <= Point.HARDWARE}
        for thread, registers in self._behind.items():
            if registers[PC] in points:
                self.stop(Signal.TRAP, thread, _REASONS[Point(points[registers[PC]])])
                return True
        return False


def _id(thread: int) -> str:
    return f"p1.{thread + 1:x}"


def _numbers(text: str) -> list[int]:
    numbers = [int(part, 16) for part in text.split(",")]
    if not all(0 <= number < 1 << 32 for number in numbers):
        raise ValueError(text)
    return numbers


def _breakpoint(request: str) -> tuple[int, int, int]:
    point, address, size = _numbers(request.partition(";")[0])
    return Point(point), address, size
