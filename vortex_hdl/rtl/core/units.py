"""The parts list of a core."""

from typing import Any

from amaranth import Module
from amaranth.lib.wiring import connect

from ...config import Config, Sizes
from ...isa.instructions import DivideOp, FloatDivideOp, SquareRootOp
from ..lanes.divider import Divider
from ..lanes.fpu import FloatDivider, SquareRoot
from ..lanes.shared import SharedDivider
from ..layouts import SliceWarps, Unit
from ..memory.icache import InstructionCache
from ..memory.load_store import LoadStoreUnit
from ..user_policies import UserPolicies
from .accesses import AccessMaker
from .counters import InstructionCounters
from .csrs import CsrFile
from .faults import FaultLog
from .float_unit import FloatUnit
from .integer_unit import SharedIntegerUnit
from .matrix_unit import MatrixUnit
from .paths import PathTable
from .pipes import Pipes
from .slice import Slice
from .stack_check import StackCheck
from .station import Station
from .thread_mask import ThreadMaskUnit
from .warps import WarpStates
from .writeback import FLOAT, INTEGER, SlowResults

#: Each divider's unit, its hardware, its operations, and the register file that it writes.
_DIVIDERS = (
    (Unit.DIVIDE, Divider, DivideOp, INTEGER),
    (Unit.FLOAT_DIVIDE, FloatDivider, FloatDivideOp, FLOAT),
    (Unit.SQUARE_ROOT, SquareRoot, SquareRootOp, FLOAT),
)


class Units:
    """The parts of a core, as submodules of `m`. `core.py` joins them."""

    def __init__(self, m: Module, config: Config, keeping: Any = None) -> None:
        self.policies = policies = UserPolicies.of(config)

        # The front end, the registers and the ALUs.
        m.submodules.icache = self.icache = InstructionCache(config, keeping)
        self.slices = [
            Slice(SliceWarps(config, index), scheduler) for index, scheduler in enumerate(policies.schedulers)
        ]
        for index, each in enumerate(self.slices):
            m.submodules[f"slice{index}"] = each
        m.submodules.pipes = self.pipes = Pipes(config)

        # The arithmetic pipe.
        m.submodules.integer = self.integer = SharedIntegerUnit(config)
        m.submodules.fpu = self.fpu = FloatUnit(config)
        m.submodules.csrs = self.csrs = CsrFile(config)
        self.matrix = MatrixUnit(config, self.fpu.latency) if Sizes(config).matrix_unit else None
        if self.matrix is not None:
            m.submodules.matrix = self.matrix
        self.stations = {unit: Station(config, unit, operation) for unit, _, operation, _ in _DIVIDERS}
        self.dividers = []
        lanes = Sizes(config).divider_lanes
        for unit, kind, operation, _ in _DIVIDERS:
            divider = (
                kind(config) if lanes == config.threads else SharedDivider(config, kind, operation, lanes)
            )
            m.submodules[f"{unit.name.lower()}_station"] = self.stations[unit]
            m.submodules[unit.name.lower()] = divider
            connect(m, self.stations[unit].job, divider.job)
            self.dividers.append(divider)

        # The memory pipe. Its results queue for the write ports behind those of the dividers.
        m.submodules.accesses = self.accesses = AccessMaker(config)
        m.submodules.load_store = self.load_store = LoadStoreUnit(
            config, policies.replacement, policies.prefetcher, keeping
        )
        files = [*((file,) for *_, file in _DIVIDERS), (INTEGER, FLOAT)]
        m.submodules.slow_results = self.slow_results = SlowResults(config, files)

        # The control pipe.
        m.submodules.thread_mask = self.thread_mask = ThreadMaskUnit(config)
        m.submodules.paths = self.paths = PathTable(config)
        m.submodules.warps = self.warps = WarpStates(config)

        m.submodules.faults = self.faults = FaultLog(config)
        self.stack_check = StackCheck(config) if config.stack_check else None
        if self.stack_check is not None:
            m.submodules.stack_check = self.stack_check
        m.submodules.instructions = self.instructions = InstructionCounters(config)
