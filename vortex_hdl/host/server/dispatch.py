"""Answers requests, and between them advances the GPU."""

import time
import traceback
from collections.abc import Generator
from queue import Empty, SimpleQueue

from ...errors import CompileError, InputError, ToolError, VortexError
from .channel import UNNUMBERED, Channel, Failure, Fields, Request
from .cuda import CudaService
from .opencl import OpenclService
from .session import Session, Task
from .vortex import VortexService

#: While a kernel runs, a burst of requests may hold it up for this long, with pauses of at most the second.
_BURST_SECONDS = 0.05
_PAUSE_SECONDS = 0.001


class Dispatcher:
    """An operation is a method of a service. A slow one is a generator, which yields to let others in."""

    def __init__(self, channel: Channel, requests: SimpleQueue[Request]) -> None:
        self._channel, self._requests = channel, requests
        self._tasks: list[tuple[int, Task]] = []
        self._session = Session(console=channel.print)
        vortex = VortexService(self._session, spawn=lambda task: self._tasks.append((UNNUMBERED, task)))
        services = self._session, OpenclService(self._session), CudaService(self._session), vortex
        self._operations = {name: getattr(each, name) for each in services for name in each.OPERATIONS}

    def serve(self) -> None:
        try:
            while True:
                if not self._tasks:
                    self._begin(self._requests.get())
                    continue
                self._serve_burst()
                tasks, self._tasks = self._tasks, []
                for number, task in tasks:
                    self._advance(number, task)
        finally:
            self._session.close()

    def _serve_burst(self) -> None:
        deadline = time.monotonic() + _BURST_SECONDS
        try:
            self._begin(self._requests.get_nowait())
            while time.monotonic() < deadline:
                self._begin(self._requests.get(timeout=_PAUSE_SECONDS))
        except Empty:
            pass

    def _begin(self, request: Request) -> None:
        self._advance(request.number, self._perform(request))

    def _perform(self, request: Request) -> Task:
        answer = self._operations[request.operation](*request.arguments)
        return (yield from answer) if isinstance(answer, Generator) else answer

    def _advance(self, number: int, task: Task) -> None:
        reply: Fields
        try:
            next(task)
            self._tasks.append((number, task))
            return
        except StopIteration as end:
            reply = ["ok", *(end.value or ())]
        except Exception as error:
            reply = _failure_reply(error)
        if number != UNNUMBERED:
            self._channel.send(number, reply)
            if reply[0] == "lost":
                raise SystemExit


def _failure_reply(error: Exception) -> Fields:
    if isinstance(error, Failure):
        return error.kind, str(error)
    if isinstance(error, MemoryError):
        return "run", "The host is out of memory"
    kinds = {CompileError: "compile", InputError: "input", ToolError: "lost", VortexError: "run"}
    for error_type, kind in kinds.items():
        if isinstance(error, error_type):
            return kind, str(error)
    return "internal", "An internal error, which is worth reporting:\n" + traceback.format_exc()
