"""LiteX's bridges from a host to an SoC's bus. They check nothing and repeat nothing: `bridge_link` does."""

import errno
import socket
import struct
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from time import monotonic, sleep

from .serial_ports import PORT_ERRORS, open_port


class Bridge(ABC):
    """Addresses count bytes. A bridge that is gone for good raises one of PORT_ERRORS."""

    #: The most words of one read or write.
    burst_words = 1

    def fit(self, etherbone_depth: int) -> None:  # noqa: B027
        """Learns how many words of a packet the SoC's Etherbone can hold. A longer one would jam it."""

    @abstractmethod
    def write(self, address: int, words: Sequence[int]) -> None:
        """Has no answer, and must be followed by a read, since nothing else holds the host back."""

    @abstractmethod
    def read(self, address: int, count: int, timeout: float) -> Sequence[int] | None:
        """None if there was no answer."""

    def recover(self) -> None:  # noqa: B027
        """After a loss, gets back in step."""

    @abstractmethod
    def close(self) -> None: ...


#: Etherbone's magic number, version 1, and 32-bit addresses and data; then no flags, and all byte enables.
_HEADER = struct.pack(">HBB4xBB", 0x4E6F, 0x10, 0x44, 0, 0x0F)
#: Then come the counts of writes and of reads, and an address.
_WORDS_AT = len(_HEADER) + 2 + 4


def _write_packet(address: int, words: Sequence[int]) -> bytes:
    return _HEADER + struct.pack(f">BBI{len(words)}I", len(words), 0, address, *words)


def _read_packet(address: int, count: int, tag: int) -> bytes:
    """Its answer is a write of the words to the address `tag`."""
    return _HEADER + struct.pack(f">BBI{count}I", 0, count, tag, *range(address, address + 4 * count, 4))


def _packet_words(etherbone_depth: int) -> int:
    """Leaves room for the packet's address, and for the short read that follows a write."""
    return max(etherbone_depth - 4, 1)


class Etherbone(Bridge):
    """LiteEth's Etherbone, over UDP."""

    def __init__(self, host: str, port: int) -> None:
        self._tag = 0
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as route:
            route.connect((host, port))
            ours, board = route.getsockname()[0], route.getpeername()
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        try:
            # LiteEth answers to the port that it listens on, whichever one asked.
            self._socket.bind((ours, port))
            self._socket.connect(board)
        except OSError as error:
            self.close()
            if error.errno == errno.EADDRINUSE:
                raise OSError(error.errno, f"another program is using UDP port {port} of {ours}") from None
            raise

    def fit(self, etherbone_depth: int) -> None:
        self.burst_words = _packet_words(etherbone_depth)

    def write(self, address: int, words: Sequence[int]) -> None:
        self._socket.send(_write_packet(address, words))

    def read(self, address: int, count: int, timeout: float) -> Sequence[int] | None:
        self._tag = (self._tag + 4) % (1 << 32)
        self._socket.send(_read_packet(address, count, self._tag))
        deadline, expected = monotonic() + timeout, struct.pack(">BBI", count, 0, self._tag)
        with suppress(TimeoutError):
            while (left := deadline - monotonic()) > 0:
                self._socket.settimeout(left)
                packet = self._socket.recv(2048)
                if packet[len(_HEADER) : _WORDS_AT] == expected and len(packet) >= _WORDS_AT + 4 * count:
                    return struct.unpack_from(f">{count}I", packet, _WORDS_AT)
        return None

    def close(self) -> None:
        self._socket.close()


class LitexServer(Bridge):
    """`litex_server`, which takes Etherbone's packets over TCP, and answers each read in turn."""

    _GREETING_SECONDS = 5
    #: Few enough for a UARTBone behind it, at 115200 baud.
    _MOST_WORDS = 64

    def __init__(self, host: str, port: int) -> None:
        self._heard, self._overdue_bytes = b"", 0
        self._socket = socket.create_connection((host, port), self._GREETING_SECONDS)
        try:
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._kind = self._socket.recv(128)
            if not self._kind.startswith(b"Comm"):
                raise OSError(errno.EPROTO, "it is no litex_server")
        except OSError:
            self.close()
            raise

    def fit(self, etherbone_depth: int) -> None:
        over_udp = self._kind.startswith(b"CommUDP")
        self.burst_words = _packet_words(etherbone_depth) if over_udp else self._MOST_WORDS

    def write(self, address: int, words: Sequence[int]) -> None:
        self._socket.sendall(_write_packet(address, words))

    def read(self, address: int, count: int, timeout: float) -> Sequence[int] | None:
        self._socket.settimeout(timeout)
        self._overdue_bytes += _WORDS_AT + 4 * count
        self._socket.sendall(_read_packet(address, count, 0))
        while self._overdue_bytes:
            try:
                data = self._socket.recv(self._overdue_bytes)
            except TimeoutError:
                return None
            if not data:
                raise ConnectionResetError
            self._heard = (self._heard + data)[-4 * count :]
            self._overdue_bytes -= len(data)
        return struct.unpack(f">{count}I", self._heard)

    def close(self) -> None:
        self._socket.close()


class Uartbone(Bridge):
    """LiteX's UARTBone. A command is a byte of kind, one of length and a word's number, in no frame."""

    #: A bridge that has lost its place takes any of these bytes for a command, so data must avoid them.
    COMMANDS = range(1, 5)
    _WRITE, _READ = 1, 2
    #: The bridge gives a command up after this long, even if it is still receiving or answering it.
    _COMMAND_SECONDS = 0.1

    def __init__(self, device: str, baud: int) -> None:
        self._port, self._byte_seconds, self._unsent_bytes = open_port(device, baud), 10 / baud, 0
        # A multiple of 8, so that neither a write's length nor its address's last byte is one of COMMANDS.
        self.burst_words = min(max(int(self._COMMAND_SECONDS / 2 / self._byte_seconds) // 32 * 8, 8), 248)

    def write(self, address: int, words: Sequence[int]) -> None:
        self._unsent_bytes = 4 * len(words)
        self._port.write(struct.pack(f">BBI{len(words)}I", self._WRITE, len(words), address // 4, *words))

    def read(self, address: int, count: int, timeout: float) -> Sequence[int] | None:
        self._port.write(struct.pack(">BBI", self._READ, count, address // 4))
        deadline = monotonic() + timeout + (self._unsent_bytes + 4 * count) * self._byte_seconds
        data, self._unsent_bytes = b"", 0
        while len(data) < 4 * count:
            if monotonic() > deadline:
                return None
            data += self._port.read(4 * count - len(data))
        return struct.unpack(f">{count}I", data)

    def recover(self) -> None:
        sleep(1.5 * self._COMMAND_SECONDS)
        self._port.reset_input_buffer()

    def close(self) -> None:
        with suppress(*PORT_ERRORS):
            self._port.close()
