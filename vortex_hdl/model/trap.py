"""How an instruction stops its core."""

from ..isa.control import Cause


class Trap(Exception):
    """Raised by an instruction. `lane` None means the lowest active one."""

    def __init__(self, cause: Cause, value: int = 0, lane: int | None = None) -> None:
        super().__init__(cause.name)
        self.cause = cause
        self.value = value
        self.lane = lane
