"""The GPU's ports. `docs/ports.md` gives their timing."""

from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out


class ControlPort(wiring.Signature):
    """A host's access to the control registers. `read_data` answers the previous cycle's `address`."""

    def __init__(self) -> None:
        super().__init__({"address": Out(8), "write": Out(1), "write_data": Out(32), "read_data": In(32)})


class MemoryPort(wiring.Signature):
    """Requests for aligned words of `bus_bytes`, which take effect in order. Only reads are answered."""

    def __init__(self, bus_bytes: int) -> None:
        self.bus_bytes = bus_bytes
        request = wiring.Signature({
            "valid": Out(1),
            "ready": In(1),
            "write": Out(1),
            "address": Out(32),
            "mask": Out(bus_bytes),
            "data": Out(8 * bus_bytes),
        })  # fmt: skip
        response = wiring.Signature({
            "valid": Out(1),
            "ready": In(1),
            "data": Out(8 * bus_bytes),
            "error": Out(1),
        })  # fmt: skip
        super().__init__({
            "request": Out(request),
            "response": In(response),
            "writes_pending": In(1),
            "write_error": In(1),
            "write_error_address": In(32),
        })  # fmt: skip


class ConsolePort(wiring.Signature):
    """A stream of printed bytes, each with the thread that printed it."""

    def __init__(self) -> None:
        super().__init__({
            "valid": Out(1),
            "ready": In(1),
            "byte": Out(8),
            "core": Out(5),
            "warp": Out(6),
            "lane": Out(5),
        })  # fmt: skip
