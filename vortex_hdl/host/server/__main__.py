"""Serves the host program that started this process, on file descriptor 3, until that closes."""

import os
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from queue import SimpleQueue

from .channel import Channel, Request

_CHANNEL_DESCRIPTOR = 3
#: How long the main thread may take to unwind. The host libraries wait a little longer than this.
_SECONDS_TO_STOP = 2


def main() -> None:
    _let_go_of_the_hosts_files()
    channel = Channel(socket.socket(fileno=_CHANNEL_DESCRIPTOR))
    requests = SimpleQueue[Request]()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    threading.Thread(target=_listen, args=(channel, requests), daemon=True).start()
    # Imported late, so that a host that exits at once need not wait for it.
    from .dispatch import Dispatcher

    with suppress(SystemExit):
        Dispatcher(channel, requests).serve()
    _end()


def _let_go_of_the_hosts_files() -> None:
    """A pipe that we held open would never show its reader an end of file."""
    for descriptor in map(int, os.listdir("/dev/fd")):
        if descriptor > _CHANNEL_DESCRIPTOR:
            with suppress(OSError):
                os.close(descriptor)
    os.set_inheritable(_CHANNEL_DESCRIPTOR, False)
    with suppress(OSError):
        os.dup2(2, 1)


def _listen(channel: Channel, requests: SimpleQueue[Request]) -> None:
    """Reads in a thread of its own, to notice that the host has gone whatever the main thread is doing."""
    try:
        with suppress(OSError):
            for request in channel.requests():
                requests.put(request)
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
        time.sleep(_SECONDS_TO_STOP)
    finally:
        _end()


def _end() -> None:
    """Exits, and ends any compiler that is still at work: the host made this process a group's leader."""
    if os.getpgrp() == os.getpid():
        os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(0)


if __name__ == "__main__":
    main()
