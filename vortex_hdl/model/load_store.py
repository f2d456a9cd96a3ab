"""A core's view of the address space: local memory, the console, the exit word and global memory."""

from collections.abc import Sequence
from enum import Enum
from typing import TYPE_CHECKING

from ..isa.control import Cause
from ..isa.instructions import AtomicOp
from ..isa.memory_map import (
    CONSOLE_2020,
    CONSOLE_BASE,
    CONSOLE_SIZE,
    EXIT_CODE_ADDRESS,
    IO_BASE,
    LOCAL_MEMORY_BASE,
)
from .integer import UPDATES
from .memory import Memory
from .trap import Trap
from .warp import Warp

if TYPE_CHECKING:
    from .machine import Machine


def is_console(address: int) -> bool:
    return CONSOLE_BASE <= address < CONSOLE_BASE + CONSOLE_SIZE or address == CONSOLE_2020


class LoadStoreUnit:
    """Addresses, operands and results are lists over the warp's active lanes, which go lowest first."""

    def __init__(self, machine: "Machine") -> None:
        self.machine = machine
        self.local = Memory()
        self.local_end = LOCAL_MEMORY_BASE + machine.config.local_memory_bytes

    def memory_at(self, address: int) -> Memory:
        return self.local if LOCAL_MEMORY_BASE <= address < self.local_end else self.machine.memory

    def check(self, warp: Warp, addresses: Sequence[int], size: int) -> None:
        """Faults before any lane has accessed anything."""
        for address in addresses:
            if address < IO_BASE or address & size - 1:
                cause = Cause.NULL_ACCESS if address < IO_BASE else Cause.MISALIGNED_ACCESS
                raise Trap(cause, address, warp.lanes[addresses.index(address)])
        if self.machine.unmapped:
            for lane, address in zip(warp.lanes, addresses, strict=True):
                if self.memory_at(address) is not self.local:
                    self.machine.check_mapped(address, lane)

    def check_bounds(self, warp: Warp, addresses: Sequence[int], size: int) -> None:
        machine = self.machine
        if machine.first_stray and (index := machine.first_stray(addresses, size)) is not None:
            machine.stray_size = size
            raise Trap(Cause.BUS_ERROR, addresses[index], warp.lanes[index])

    def load(self, warp: Warp, addresses: Sequence[int], size: int) -> list[int]:
        self.check(warp, addresses, size)
        return [self.memory_at(address).load(address, size) for address in addresses]

    def store(self, warp: Warp, addresses: Sequence[int], size: int, values: Sequence[int]) -> None:
        self.check(warp, addresses, size)
        self.check_bounds(warp, addresses, size)
        machine = self.machine
        for lane, address, value in zip(warp.lanes, addresses, values, strict=True):
            if is_console(address):
                machine.console.append((warp.core.index, warp.index, lane, value & 0xFF))
                continue
            if address == EXIT_CODE_ADDRESS and size == 4:
                machine.exit_word = machine.exit_word or value
            self.memory_at(address).store(address, size, value)

    def atomic(
        self,
        warp: Warp,
        operation: Enum,
        addresses: Sequence[int],
        operands: Sequence[int],
        comparands: Sequence[int],
    ) -> list[int]:
        self.check(warp, addresses, 4)
        if operation is not AtomicOp.LR:
            self.check_bounds(warp, addresses, 4)
        warp.paths.did_atomic = True
        if operation is AtomicOp.SC:
            failed = not self.store_conditional(warp, addresses[0], operands[0])
            return [int(failed)] + [1] * (len(addresses) - 1)
        if operation is AtomicOp.LR:
            self.reserve(warp, addresses[0])
        found = []
        for address, operand, comparand in zip(addresses, operands, comparands, strict=True):
            memory = self.memory_at(address)
            found.append(old := memory.load(address, 4))
            if operation in UPDATES:
                memory.store(address, 4, UPDATES[operation](old, operand))
            elif operation is AtomicOp.CAS and old == comparand:
                memory.store(address, 4, operand)
        return found

    def reserve(self, warp: Warp, address: int) -> None:
        warp.drop_reservation()
        warp.reserved_in = self.memory_at(address)
        warp.reserved_in.reservations[warp] = address

    def store_conditional(self, warp: Warp, address: int, value: int) -> bool:
        memory = self.memory_at(address)
        reserved = memory.reservations.get(warp) == address
        warp.drop_reservation()
        if reserved:
            memory.store(address, 4, value)
        return reserved
