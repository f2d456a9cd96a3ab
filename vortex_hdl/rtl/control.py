"""The control registers, and the course of a run."""

from typing import Any

from amaranth import Cat, Const, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..config import Config, Sizes, log2
from ..isa import memory_map
from ..isa.control import IDENTITY, Cause, Command, Register, Status
from .core.barriers import GlobalBarrier
from .core.core import Report, Run
from .lib.bits import any_of, gate, lowest, pick, select, wire
from .ports import ControlPort

_CALM_CYCLES = 4


class ControlRegisters(wiring.Component):
    """The registers of `isa.control`, and the sequence that starts a run and notices its end.

    START stops any run, waits until the memory system is `quiet`, resets the cores for a cycle, and starts
    them. A run ends when no core is active and nothing is `draining`: if warps are still live then, and no
    global barrier lets them go, that is a deadlock. Writes are posted, so a `write_error` has no PC or
    thread; it shows as a bus error of core 0.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__({
            "control": In(ControlPort()),
            "busy": Out(1),
            "reset_cores": Out(1),
            "run": Out(Run()),
            "reports": In(Report()).array(config.cores),
            "draining": In(1),
            "quiet": In(1),
            "write_error": In(1),
            "write_error_address": In(32),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        config, control, run, reports = self._config, self.control, self.run, self.reports
        writes, written = Signal(), Signal(32, reset_less=True)
        m.d.sync += [
            run.register.eq(control.address),
            writes.eq(control.write),
            written.eq(control.write_data),
        ]
        launch = self._launch_registers(m, writes, written)

        exit_written, exit_code = Signal(), Signal(32)
        exiting = wire(m, Cat(report.exit.valid for report in reports), "exiting")
        failing = lowest(m, Cat(report.exit.valid & report.exit.payload.any() for report in reports))
        with m.If(exiting.any() & ~exit_code.any()):
            m.d.sync += [
                exit_written.eq(1),
                exit_code.eq(select(failing, [report.exit.payload for report in reports])),
            ]

        refused, refused_address = Signal(), Signal(32, reset_less=True)
        with m.If(self.write_error & ~refused):
            m.d.sync += [refused.eq(1), refused_address.eq(self.write_error_address)]

        def commands(command: Command) -> Any:
            return control.write & (control.address == Register.COMMAND) & (control.write_data == command)

        starting, stopping, deadlock = Signal(), Signal(), Signal()
        active = wire(m, any_of(report.active for report in reports) | run.start | self.draining, "active")
        patience = GlobalBarrier.PERIOD * (config.cores + 4)
        stuck_for = Signal(range(patience + 1))
        stuck = any_of(report.waiting for report in reports) & ~run.halt
        m.d.comb += self.busy.eq(starting | self.reset_cores | run.running)
        m.d.sync += [
            self.reset_cores.eq(0),
            run.start.eq(self.reset_cores),
            stuck_for.eq(gate(run.running & ~active, stuck_for + 1)),
        ]
        with m.If(run.running):
            m.d.sync += run.cycles.eq(run.cycles + 1)
            with m.If(~active & (~stuck | (stuck_for == patience))):
                m.d.sync += [run.running.eq(0), run.halt.eq(1), deadlock.eq(stuck)]
        with m.If(refused | any_of(report.failed for report in reports)):
            m.d.sync += run.halt.eq(1)
        # A prefetch that a core took just before it was halted needs a few cycles to show.
        calm = Signal(_CALM_CYCLES, init=-1 % (1 << _CALM_CYCLES))
        m.d.sync += calm.eq(gate(run.halt & ~active & self.quiet, calm << 1 | 1))
        with m.If(starting & ~run.running & calm[-1]):
            m.d.sync += [starting.eq(0), self.reset_cores.eq(1)]
        with m.If(self.reset_cores):
            m.d.sync += [run.running.eq(1), run.halt.eq(starting | stopping), run.cycles.eq(0)]
            m.d.sync += [flag.eq(0) for flag in (deadlock, exit_written, exit_code, refused)]
        with m.If(commands(Command.START)):
            m.d.sync += [starting.eq(1), stopping.eq(0), run.halt.eq(1)]
        with m.If(commands(Command.STOP)):
            m.d.sync += [stopping.eq(1), run.halt.eq(1)]

        core = launch[Register.SELECT][8:16]
        shape = (config.threads, config.warps, config.cores, log2(config.local_memory_bytes))
        status = (
            gate(self.busy, Status.BUSY)
            | gate(exit_written, Status.EXIT_WRITTEN)
            | gate(deadlock, Status.DEADLOCK)
        )
        registers = {
            Register.IDENTITY: IDENTITY,
            Register.SHAPE: int.from_bytes(bytes(shape), "little") | Sizes(config).matrix_unit << 31,
            Register.STATUS: status,
            **launch,
            Register.EXIT_CODE: exit_code,
            Register.CYCLES: run.cycles[:32],
            Register.CYCLES_HIGH: run.cycles[32:],
        }
        with m.Switch(run.register):
            for register, value in registers.items():
                with m.Case(register):
                    m.d.comb += control.read_data.eq(value)
            with m.Default():
                m.d.comb += control.read_data.eq(
                    gate(core < config.cores, pick(core, [report.value for report in reports]))
                )
        with m.If(refused & (core == 0) & ~reports[0].failed), m.Switch(run.register):
            for register, value in (
                (Register.CAUSE, Cause.BUS_ERROR),
                (Register.CAUSE_VALUE, refused_address),
                (Register.CAUSE_PC, 0),
                (Register.CAUSE_THREAD, 0),
            ):
                with m.Case(register):
                    m.d.comb += control.read_data.eq(value)
        return m

    def _launch_registers(self, m: Module, writes: Signal, written: Signal) -> dict[Register, Signal]:
        """The registers that keep what the host writes. Bits that can mean nothing stay zero."""
        run = self.run
        aligned = -memory_map.MIN_STACK_STRIDE % (1 << 32)
        strides = 2 * memory_map.MAX_STACK_STRIDE - memory_map.MIN_STACK_STRIDE
        everything = (1 << 32) - 1
        registers = {}
        for register, initial, bits in (
            (Register.START_ADDRESS, memory_map.STARTUP_ADDRESS, everything),
            (Register.ARGUMENT, 0, everything),
            (Register.STACK_TOP, memory_map.STACK_TOP, aligned),
            (Register.STACK_SIZE, Sizes(self._config).total_threads * memory_map.STACK_STRIDE, aligned),
            (Register.STACK_STRIDE, memory_map.STACK_STRIDE, strides),
            (Register.STACK_CHECK, 0, 1),
            (Register.SELECT, 0, 0xFFFF),
        ):
            registers[register] = stored = Signal(32, name=register.name.lower(), init=initial)
            with m.If(writes & (run.register == register)):
                m.d.sync += stored.eq(written & bits)

        stacks, stride = run.stacks, registers[Register.STACK_STRIDE]
        low, high = log2(memory_map.MIN_STACK_STRIDE), log2(memory_map.MAX_STACK_STRIDE)
        within = Signal(high - low)
        m.d.sync += [stacks.bottom.eq(stacks.top - stacks.size), within.eq(stride[low:] - 1)]
        m.d.comb += [
            run.start_address.eq(registers[Register.START_ADDRESS]),
            run.argument.eq(registers[Register.ARGUMENT]),
            run.selected.eq(registers[Register.SELECT]),
            stacks.top.eq(registers[Register.STACK_TOP]),
            stacks.size.eq(registers[Register.STACK_SIZE]),
            stacks.stride.eq(stride),
            stacks.within.eq(Cat(Const(-1, low), within)),
            stacks.check.eq(registers[Register.STACK_CHECK]),
        ]
        return registers
