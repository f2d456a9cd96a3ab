"""A simulator as a child process that answers requests."""

import os
import signal
import socket
import subprocess
import tempfile
import threading
import weakref
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from ...errors import ToolError
from ...tools.interrupts import deferred_interrupt
from .protocol import CHANNEL_VARIABLE, Request, pack, unpack

_SECONDS_TO_QUIT = 60


class SimulatorProcess:
    """The child exits when its socket closes, so it does not outlive this process however that ends."""

    def __init__(self, command: Sequence[str | Path], environment: Mapping[str, str]) -> None:
        self._lock = threading.Lock()
        self._log = tempfile.TemporaryFile()
        self._socket, theirs = socket.socketpair()
        with theirs:
            try:
                # In a session of its own the child misses the terminal's Ctrl-C, and can still say where
                # the warps were.
                self._child = subprocess.Popen(
                    command, env={**os.environ, **environment, CHANNEL_VARIABLE: str(theirs.fileno())},
                    pass_fds=[theirs.fileno()], stdin=subprocess.DEVNULL, stdout=self._log,
                    stderr=subprocess.STDOUT, start_new_session=True,
                )  # fmt: skip
            except OSError as error:
                self._socket.close()
                self._log.close()
                raise ToolError(f"Cannot start the simulator {command[0]}: {error.strerror}") from None
        self._release = weakref.finalize(self, _release, os.getpid(), self._child, self._socket, self._log)

    @property
    def pid(self) -> int:
        return self._child.pid

    def request(self, kind: Request, payload: bytes = b"") -> bytearray:
        with self._lock, deferred_interrupt():
            if not self._release.alive:
                raise ToolError("The simulator has ended; open a new device")
            try:
                self._socket.sendall(pack([kind, len(payload)]) + payload)
                return self._receive(unpack(self._receive(4))[0])
            except (ConnectionError, EOFError):
                raise ToolError(self._post_mortem()) from None
            except BaseException:
                # Half a reply may be on its way, and would be taken for the next.
                self._release()
                raise

    def close(self) -> bool:
        """Ends the child. Returns whether it finished its files."""
        try:
            self._socket.sendall(pack([Request.QUIT, 0]))
            return self._child.wait(_SECONDS_TO_QUIT) == 0
        except (OSError, subprocess.TimeoutExpired):
            return False
        finally:
            self._release()

    def _receive(self, size: int) -> bytearray:
        data = bytearray(size)
        missing = memoryview(data)
        while missing:
            if not (count := self._socket.recv_into(missing)):
                raise EOFError
            missing = missing[count:]
        return data

    def _post_mortem(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(5)
        self._log.seek(0)
        tail = self._log.read().decode(errors="replace").splitlines()[-20:]
        self._release()
        status = self._child.returncode
        how = f"died ({signal.strsignal(-status)})" if status < 0 else f"exited with status {status}"
        return (": " if len(tail) == 1 else "\n").join([f"The simulator {how}", *tail])


def _release(owner: int, child: "subprocess.Popen[bytes]", channel: socket.socket, log: IO[bytes]) -> None:
    channel.close()
    log.close()
    # A fork inherits this finalizer, but not the child.
    if os.getpid() == owner:
        child.kill()
        child.wait()
