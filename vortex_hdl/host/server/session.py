"""The GPU that a server keeps alive, and the operations on its memory that both host interfaces use."""

import os
from collections.abc import Callable, Generator
from functools import cached_property

from ...config import Config
from ...errors import InputError, VortexError
from ...runtime.device import Device
from ...runtime.environment import Settings
from ...runtime.launch import Launcher
from . import spans
from .channel import Failure, Fields

#: An operation in progress. It returns the fields of its reply.
Task = Generator[None, None, Fields | None]


class Session:
    """The device opens when it is first needed, so that listing it or compiling builds no simulator."""

    OPERATIONS = ("allocate", "free", "usage", "read", "write")

    def __init__(self, console: Callable[[bytes], None]) -> None:
        self._console = console
        self._device: Device | None = None

    @cached_property
    def settings(self) -> Settings:
        return Settings.from_environment(os.getppid())

    @property
    def on_board(self) -> bool:
        return self.settings.options.get("backend") == "board"

    @property
    def config(self) -> Config:
        return self.device.config if self.on_board else self.settings.config or Config()

    @property
    def device(self) -> Device:
        if self._device is None:
            try:
                self._device = Device(console=self._console, settings=self.settings)
            except VortexError as error:
                raise Failure("lost", str(error)) from None
        return self._device

    @property
    def launcher(self) -> Launcher:
        return self.device.launcher

    def close(self) -> None:
        if self._device:
            self._device.close()

    def allocate(self, size: int) -> Fields:
        try:
            return [self.launcher.heap.allocate(size)]
        except InputError as error:
            raise Failure("memory", str(error)) from None

    def free(self, address: int) -> None:
        self.launcher.heap.free(address)

    def usage(self) -> Fields:
        heap = self.launcher.heap
        return max(heap.capacity - heap.used, 0), heap.used

    def read(self, table: bytes) -> Fields:
        return [spans.gather(self.device, self.launcher.heap, table, self._gap)]

    def write(self, table: bytes, data: bytes) -> None:
        spans.scatter(self.device, self.launcher.heap, table, data, self._gap)

    @property
    def _gap(self) -> int:
        return spans.BOARD_GAP if self.on_board else spans.SIMULATOR_GAP
