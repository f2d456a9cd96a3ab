"""The packets of GDB's remote protocol, on a port of the loopback interface."""

import errno
import re
import select
import socket
import sys

from ...errors import InputError

HOST = "127.0.0.1"
PACKET_BYTES = 1 << 14
#: What `receive` gives when the user has pressed Ctrl-C in GDB.
INTERRUPT = b"\x03"

_PACKET = re.compile(rb"\x03|\$([^$#]*)#(..)", re.DOTALL)
_SEND_SECONDS = 30


class Disconnected(Exception):
    """GDB has gone, or what is there is not GDB."""


class Connection:
    """Serves one debugger. Port 0 is any free one."""

    def __init__(self, port: int) -> None:
        try:
            self._socket = socket.create_server((HOST, port), backlog=1)
        except OSError as error:
            reason = "it is in use" if error.errno == errno.EADDRINUSE else error.strerror
            raise InputError(f"Cannot wait for GDB on port {port} of {HOST}: {reason}") from None
        self._listening, self._invited = True, False
        self._received = b""
        self.acknowledges = True

    def invite(self) -> None:
        if not self._invited:
            self._invited = True
            command = f"gdb-multiarch -ex 'target remote {HOST}:{self._socket.getsockname()[1]}'"
            print(f"vortex-hdl: Waiting for GDB: {command}", file=sys.stderr, flush=True)

    def receive(self, seconds: float) -> bytes | None:
        """The next packet that is whole and sound, if one comes in time."""
        while not (match := _PACKET.search(self._received)):
            if len(self._received) > 2 * PACKET_BYTES:
                raise Disconnected("it sent a packet that is too long")
            if not select.select([self._socket], [], [], seconds)[0]:
                return None
            self._read()
        self._received = self._received[match.end() :]
        if match[1] is None:
            return INTERRUPT
        sound = match[2].lower() == _checksum(match[1])
        if self.acknowledges:
            self._write(b"+" if sound else b"-")
        return match[1] if sound else None

    def send(self, text: str | bytes) -> None:
        data = text.encode() if isinstance(text, str) else text
        data = re.sub(rb"[$#}*]", lambda special: bytes([0x7D, special[0][0] ^ 0x20]), data)
        self._write(b"$%b#%b" % (data, _checksum(data)))

    def close(self) -> None:
        self._socket.close()

    def _read(self) -> None:
        try:
            if self._listening:
                with self._socket as listener:
                    self._socket, self._listening = listener.accept()[0], False
                self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._socket.settimeout(_SEND_SECONDS)
            elif data := self._socket.recv(PACKET_BYTES):
                self._received += data
            else:
                raise Disconnected("the connection was closed")
        except OSError as error:
            raise Disconnected(error.strerror or str(error)) from None

    def _write(self, data: bytes) -> None:
        try:
            self._socket.sendall(data)
        except OSError as error:
            raise Disconnected(error.strerror or str(error)) from None


def _checksum(data: bytes) -> bytes:
    return b"%02x" % (sum(data) % 256)
