"""The socket between a host library and its server.

A frame is its size, a request number, and fields. A field is `n` and a number, or `b`, a size and that many
bytes. Numbers have 64 bits, in the machine's order. A request's first field names the operation. Its reply
carries the same request number, and begins with `ok` or, for a failure, with a kind and a message:

    input     a bad argument, option or file
    compile   the message is a build log
    memory    device memory is full
    run       a fault, a deadlock, the cycle limit, a failed check or a timeout
    CL_...    the OpenCL error by which a launch is refused
    lost      the simulator has died, and the server exits
    internal  a fault of the server's own

A request numbered 0 gets no reply. A frame from the server that is numbered 0 is console output.
"""

import socket
import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple

UNNUMBERED = 0

_HEADER = struct.Struct("=QQ")
_FIELD = struct.Struct("=cQ")

Fields = Sequence[int | bytes | str]


class Request(NamedTuple):
    number: int
    operation: str
    arguments: list[int | bytes]


class Failure(Exception):
    """Ends a request with a reply of one of the kinds above."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


class Channel:
    def __init__(self, connection: socket.socket) -> None:
        self._socket = connection

    def requests(self) -> Iterator[Request]:
        """Blocks for each request, and ends when the host has gone."""
        stream = self._socket.makefile("rb")
        while len(header := stream.read(_HEADER.size)) == _HEADER.size:
            size, number = _HEADER.unpack(header)
            if len(body := stream.read(size)) < size:
                return
            operation, *arguments = _decode(body)
            assert isinstance(operation, bytes)
            yield Request(number, operation.decode(), arguments)

    def send(self, number: int, fields: Fields) -> None:
        body = b"".join(map(_encode, fields))
        try:
            self._socket.sendall(_HEADER.pack(len(body), number) + body)
        except OSError:
            raise SystemExit from None

    def print(self, console: bytes) -> None:
        self.send(UNNUMBERED, [console])


def _encode(field: int | bytes | str) -> bytes:
    if isinstance(field, int):
        return _FIELD.pack(b"n", field)
    data = field.encode(errors="surrogateescape") if isinstance(field, str) else field
    return _FIELD.pack(b"b", len(data)) + data


def _decode(body: bytes) -> Iterator[int | bytes]:
    position = 0
    while position < len(body):
        tag, value = _FIELD.unpack_from(body, position)
        position += _FIELD.size
        if tag == b"n":
            yield value
        else:
            yield body[position : position + value]
            position += value
