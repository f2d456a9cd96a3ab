import pytest

from tests.rtl.support import WORD, drive, simulate
from vortex_hdl import Config
from vortex_hdl.isa.control import IDENTITY, SELECT_CYCLES, Cause, Command, Register, Status
from vortex_hdl.rtl.control import ControlRegisters


class Host:
    def __init__(self, context, registers):
        self.context, self.registers, self.cores = context, registers, registers.reports

    def drive(self, owner, **values):
        drive(self.context, owner, **values)

    async def wait(self, cycles=SELECT_CYCLES):
        for _ in range(cycles):
            await self.context.tick()

    async def write(self, register, value):
        self.drive(self.registers.control, address=register, write=1, write_data=value)
        await self.wait(1)
        self.drive(self.registers.control, write=0)

    async def read(self, register):
        await self.wait()
        self.drive(self.registers.control, address=register)
        await self.wait(1)
        return self.context.get(self.registers.control.read_data)

    async def start(self):
        await self.write(Register.COMMAND, Command.START)
        assert self.context.get(self.registers.busy)
        await self.wait(12)


def run(scenario):
    registers = ControlRegisters(Config(cores=2, warps=4, threads=8))

    async def bench(context):
        context.set(registers.quiet, 1)
        await scenario(Host(context, registers))

    async def core(context):
        """Core 0 has work from each start, until a scenario says otherwise."""
        async for _, _, starts in context.tick().sample(registers.run.start):
            if starts:
                context.set(registers.reports[0].active, 1)

    simulate(registers, bench, background=[core])


def test_registers_reset_to_vortexs_values_and_keep_only_meaningful_bits():
    async def scenario(host):
        for register, initial, kept in (
            (Register.IDENTITY, IDENTITY, IDENTITY),
            (Register.SHAPE, 0x0F02_0408, 0x0F02_0408),
            (Register.STATUS, 0, 0),
            (Register.START_ADDRESS, 0x8000_0000, WORD),
            (Register.ARGUMENT, 0, WORD),
            (Register.STACK_TOP, 0xFFFF_0000, 0xFFFF_FF00),
            (Register.STACK_SIZE, 64 * 8192, 0xFFFF_FF00),
            (Register.STACK_STRIDE, 8192, 0x001F_FF00),
            (Register.STACK_CHECK, 0, 1),
            (Register.SELECT, 0, 0xFFFF),
        ):
            assert await host.read(register) == initial, register
            await host.write(register, WORD)
            assert await host.read(register) == kept, register

    run(scenario)


def test_a_run_lasts_until_cores_and_memory_are_done_and_keeps_the_first_failing_exit_code():
    async def scenario(host):
        await host.start()
        for core, code in ((0, 0), (1, 7), (0, 9)):
            host.drive(host.cores[core].exit, valid=1, payload=code)
            await host.wait(1)
            host.drive(host.cores[core].exit, valid=0)
        host.drive(host.cores[0], active=0)
        host.drive(host.registers, draining=1)
        assert await host.read(Register.STATUS) == Status.BUSY | Status.EXIT_WRITTEN
        host.drive(host.registers, draining=0)
        assert await host.read(Register.STATUS) == Status.EXIT_WRITTEN
        assert await host.read(Register.EXIT_CODE) == 7
        assert 0 < await host.read(Register.CYCLES) == await host.read(Register.CYCLES)
        await host.start()
        assert (await host.read(Register.STATUS), await host.read(Register.EXIT_CODE)) == (Status.BUSY, 0)

    run(scenario)


def test_live_warps_with_nothing_to_do_are_a_deadlock():
    async def scenario(host):
        await host.start()
        host.drive(host.cores[0], active=0, waiting=1)
        assert await host.read(Register.STATUS) == Status.BUSY
        await host.wait(40)
        assert await host.read(Register.STATUS) == Status.DEADLOCK

    run(scenario)


def test_start_waits_for_the_last_runs_reads():
    async def scenario(host):
        host.drive(host.registers, quiet=0)
        await host.start()
        assert not host.context.get(host.registers.run.running)
        host.drive(host.registers, quiet=1)
        await host.wait(12)
        assert host.context.get(host.registers.run.running & ~host.registers.run.halt)

    run(scenario)


@pytest.mark.parametrize("delay", range(10))
def test_stop_halts_the_cores_however_soon_it_follows_start(delay):
    async def scenario(host):
        await host.write(Register.COMMAND, Command.START)
        await host.wait(delay)
        await host.write(Register.COMMAND, Command.STOP)
        await host.wait(12)
        assert host.context.get(host.registers.run.halt)

    run(scenario)


def test_select_chooses_the_core_and_a_refused_write_is_core_0s_bus_error():
    async def scenario(host):
        await host.start()
        host.drive(host.cores[1], value=0x55)
        host.drive(host.registers, write_error=1, write_error_address=0x1234_5670)
        await host.wait(1)
        host.drive(host.registers, write_error=0, write_error_address=0)
        assert await host.read(Register.CAUSE) == Cause.BUS_ERROR
        assert await host.read(Register.CAUSE_VALUE) == 0x1234_5670
        assert host.context.get(host.registers.run.halt)
        for core, value in ((1, 0x55), (3, 0)):
            await host.write(Register.SELECT, core << 8)
            assert await host.read(Register.CAUSE) == value

    run(scenario)
