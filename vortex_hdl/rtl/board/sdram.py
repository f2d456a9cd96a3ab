"""A controller for one 16-bit SDR SDRAM."""

from enum import IntEnum
from math import ceil

from amaranth import Array, Cat, Module, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from .memories import Sdram
from .word_bus import WordAccess, WordBus

#: The chip's pins, all active high. Each passes through one more register, in its pad.
SdramPins = wiring.Signature({
    "clock_enable": Out(1), "ras": Out(1), "cas": Out(1), "we": Out(1), "bank": Out(2), "address": Out(13),
    "mask": Out(2, init=0b11), "data_out": Out(16), "data_enable": Out(1), "data_in": In(16),
})  # fmt: skip


class Command(IntEnum):
    """The values of _COMMAND_PINS."""

    NOP = 0b000
    ACTIVATE = 0b001
    READ = 0b010
    REFRESH = 0b011
    PRECHARGE = 0b101
    WRITE = 0b110
    SET_MODE = 0b111


_COMMAND_PINS = data.StructLayout({"ras": 1, "cas": 1, "we": 1})
_BURST = 2
_ALL_BANKS = 1 << 10
_POWER_UP_REFRESHES = 8
#: tMRD, and the least tWR, which data sheets give in cycles.
_MODE_CYCLES = _RECOVERY_CYCLES = 2


class SdramController(wiring.Component):
    """Initialises and refreshes the chip, and moves a word in each burst of two.

    Every bank keeps its row open until another is needed or a refresh is due, and bursts to open rows
    follow each other without a gap. Consecutive rows' worth of addresses lie in different banks. A read of
    an open row is answered `cas_latency` + 7 cycles after it is accepted.
    """

    bus: In(WordBus)
    pins: Out(SdramPins)
    initialized: Out(1)

    def __init__(self, chip: Sdram, clock_hz: float) -> None:
        self._chip, self._clock_hz = chip, clock_hz
        super().__init__()

    def _cycles(self, nanoseconds: float) -> int:
        return max(1, ceil(nanoseconds * self._clock_hz / 1e9))

    def elaborate(self, platform: object) -> Module:
        m = Module()
        chip, cycles, pins, request = self._chip, self._cycles, self.pins, self.bus.request

        access, waiting = Signal(WordAccess, reset_less=True), Signal()
        layout = data.StructLayout({"column": chip.column_bits - 1, "bank": 2, "row": chip.row_bits})
        target = layout(access.address[: layout.size])
        command = Signal(3)
        reading, writing = command == Command.READ, command == Command.WRITE
        m.d.comb += request.ready.eq(~waiting | reading | writing)
        with m.If(request.ready):
            m.d.sync += [waiting.eq(request.valid), access.eq(request.payload)]

        # The lookup takes the cycle that a burst's second half leaves free.
        rows = Array(Signal(chip.row_bits, name=f"row_{bank}", reset_less=True) for bank in range(4))
        open_banks = Signal(4)
        looked_up, bank_is_open, row_matches = Signal(), Signal(), Signal()
        m.d.sync += [
            looked_up.eq(waiting & (command == Command.NOP)),
            bank_is_open.eq(open_banks.bit_select(target.bank, 1)),
            row_matches.eq(rows[target.bank] == target.row),
        ]

        may_command = _hold_off(m, "command", command, {
            Command.ACTIVATE: cycles(chip.t_rcd), Command.PRECHARGE: cycles(chip.t_rp),
            Command.REFRESH: cycles(chip.t_rfc), Command.SET_MODE: _MODE_CYCLES,
            Command.READ: _BURST, Command.WRITE: _BURST,
        })  # fmt: skip
        row_cycles = max(cycles(chip.t_ras), cycles(chip.t_rc) - cycles(chip.t_rp))
        write_cycles = _BURST - 1 + max(cycles(chip.t_wr), _RECOVERY_CYCLES)
        may_precharge = _hold_off(m, "row", command, {Command.ACTIVATE: row_cycles})
        may_precharge &= _hold_off(m, "recovery", command, {Command.WRITE: write_cycles})
        # One idle cycle lets the chip release the data pins.
        may_write = _hold_off(m, "turnaround", command, {Command.READ: chip.cas_latency + _BURST + 1})

        tick = self._refresh_tick(m)
        refresh_due = Signal()
        m.d.sync += refresh_due.eq(tick | refresh_due & (command != Command.REFRESH))
        power_up_ticks = ceil(chip.power_up / chip.refresh_interval * 1.1) + 1
        countdown = Signal(range(max(power_up_ticks, _POWER_UP_REFRESHES) + 1), init=power_up_ticks)

        def issue(kind: Command, address: Value | int = 0) -> None:
            m.d.comb += command.eq(kind)
            m.d.sync += pins.address.eq(address)

        command_pins = _COMMAND_PINS(command)
        m.d.sync += [
            pins.ras.eq(command_pins.ras),
            pins.cas.eq(command_pins.cas),
            pins.we.eq(command_pins.we),
        ]
        m.d.sync += pins.clock_enable.eq(1)
        m.d.sync += pins.bank.eq(target.bank & self.initialized.replicate(2))
        with m.FSM():
            with m.State("Power up"):
                m.d.sync += countdown.eq(countdown - tick)
                with m.If(countdown == 0):
                    issue(Command.PRECHARGE, _ALL_BANKS)
                    m.d.sync += countdown.eq(_POWER_UP_REFRESHES)
                    m.next = "First refreshes"
            with m.State("First refreshes"), m.If(may_command):
                with m.If(countdown == 0):
                    issue(Command.SET_MODE, chip.cas_latency << 4 | _BURST.bit_length() - 1)
                    m.d.sync += self.initialized.eq(1)
                    m.next = "Serve"
                with m.Else():
                    issue(Command.REFRESH)
                    m.d.sync += countdown.eq(countdown - 1)
            with m.State("Serve"), m.If(may_command):
                with m.If(refresh_due):
                    with m.If(may_precharge):
                        issue(Command.PRECHARGE, _ALL_BANKS)
                        m.d.sync += open_banks.eq(0)
                        m.next = "Refresh"
                with m.Elif(looked_up):
                    with m.If(~bank_is_open):
                        issue(Command.ACTIVATE, target.row)
                        m.d.sync += open_banks.bit_select(target.bank, 1).eq(1)
                        m.d.sync += rows[target.bank].eq(target.row)
                    with m.Elif(~row_matches):
                        with m.If(may_precharge):
                            issue(Command.PRECHARGE)
                            m.d.sync += open_banks.bit_select(target.bank, 1).eq(0)
                    with m.Elif(~access.write):
                        issue(Command.READ, target.column << 1)
                    with m.Elif(may_write):
                        issue(Command.WRITE, target.column << 1)
            with m.State("Refresh"), m.If(may_command):
                issue(Command.REFRESH)
                m.next = "Serve"

        self._write_data(m, writing, access)
        self._read_data(m, reading)
        return m

    def _refresh_tick(self, m: Module) -> Value:
        """Comes a little early, since a refresh waits for the access before it."""
        period = int(self._chip.refresh_interval * self._clock_hz / 1e9 * 0.98)
        timer = Signal(range(-1, period), init=period - 2)
        m.d.sync += timer.eq(timer - 1)
        with m.If(timer[-1]):
            m.d.sync += timer.eq(period - 2)
        return timer[-1]

    def _write_data(self, m: Module, writing: Value, access: data.View) -> None:
        pins = self.pins
        second_half, upper_data, upper_mask = Signal(), Signal(16, reset_less=True), Signal(2)
        m.d.sync += [
            second_half.eq(writing),
            upper_data.eq(access.data[16:]),
            upper_mask.eq(access.mask[2:]),
            pins.data_enable.eq(writing | second_half),
            pins.data_out.eq(access.data[:16]),
            pins.mask.eq((~self.initialized).replicate(2)),
        ]
        with m.If(second_half):
            m.d.sync += [pins.data_out.eq(upper_data), pins.mask.eq(~upper_mask)]
        with m.Elif(writing):
            m.d.sync += pins.mask.eq(~access.mask[:2])

    def _read_data(self, m: Module, reading: Value) -> None:
        # Our register and the pad's on the way out, then the chip, the pad's register and ours on the way in.
        in_flight = Signal(2 + self._chip.cas_latency + _BURST + 1)
        response = self.bus.response
        m.d.sync += in_flight.eq(Cat(reading, in_flight))
        m.d.sync += response.payload.eq(Cat(response.payload[16:], self.pins.data_in))
        m.d.comb += response.valid.eq(in_flight[-1])


def _hold_off(m: Module, name: str, command: Value, gaps: dict[Command, int]) -> Value:
    """Is low until `gaps[kind]` cycles after the last command of any of those kinds."""
    pending = Signal(max(*gaps.values(), 2) - 1, name=f"{name}_hold_off")
    m.d.sync += pending.eq(pending >> 1)
    for kind, gap in gaps.items():
        with m.If(command == kind):
            m.d.sync += pending.eq((1 << gap - 1) - 1)
    return ~pending[0]
