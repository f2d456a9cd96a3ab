"""The PLL of each family of FPGAs: the system's clock, and one for the SDRAM that comes a little earlier."""

from dataclasses import dataclass
from fractions import Fraction

from amaranth import Cat, Instance, Signal, Value

from ..errors import InputError
from .area import CYCLONE_V, ECP5, XILINX_7, Family

LOWEST_MHZ, HIGHEST_MHZ = 20, 100

_VCO_MHZ = {ECP5.command: (400, 800), XILINX_7.command: (800, 1600), CYCLONE_V.command: (600, 1300)}


@dataclass(frozen=True)
class ClockPlan:
    """The oscillator is multiplied up to the PLL's own frequency, and that is divided."""

    family: Family
    oscillator_mhz: Fraction
    multiplier: int
    divider: int
    sdram_lead_ns: float

    @property
    def mhz(self) -> float:
        return float(self.oscillator_mhz * self.multiplier / self.divider)

    @property
    def sdram_lag(self) -> int:
        """In eighths of a period of the PLL's own frequency, which is the step of all these PLLs."""
        lead = round(8 * self.sdram_lead_ns * self.oscillator_mhz * self.multiplier / 1000)
        return -lead % (8 * self.divider)

    def pll(self, oscillator: Value, system: Value, sdram: Value, locked: Value) -> Instance:
        feedback = Signal()
        period = float(1000 / self.oscillator_mhz)
        if self.family is ECP5:
            # A coarse phase of the divider less one is no shift.
            lag_cycles, lag_eighths = divmod(self.sdram_lag, 8)
            return Instance(
                "EHXPLLL", a_FREQUENCY_PIN_CLKI=f"{float(self.oscillator_mhz):g}", a_ICP_CURRENT="12",
                a_LPF_RESISTOR="8", a_MFG_ENABLE_FILTEROPAMP="1", a_MFG_GMCREF_SEL="2",
                p_CLKI_DIV=1, p_CLKFB_DIV=1, p_FEEDBK_PATH="CLKOP",
                p_CLKOP_ENABLE="ENABLED", p_CLKOP_DIV=self.multiplier, p_CLKOP_CPHASE=self.multiplier - 1,
                p_CLKOS_ENABLE="ENABLED", p_CLKOS_DIV=self.divider, p_CLKOS_CPHASE=self.divider - 1,
                p_CLKOS2_ENABLE="ENABLED", p_CLKOS2_DIV=self.divider,
                p_CLKOS2_CPHASE=self.divider - 1 + lag_cycles, p_CLKOS2_FPHASE=lag_eighths,
                i_CLKI=oscillator, i_CLKFB=feedback, i_RST=0, i_STDBY=0,
                o_CLKOP=feedback, o_CLKOS=system, o_CLKOS2=sdram, o_LOCK=locked,
            )  # fmt: skip
        if self.family is XILINX_7:
            return Instance(
                "PLLE2_BASE", p_CLKIN1_PERIOD=period, p_DIVCLK_DIVIDE=1, p_CLKFBOUT_MULT=self.multiplier,
                p_CLKOUT0_DIVIDE=self.divider, p_CLKOUT1_DIVIDE=self.divider,
                p_CLKOUT1_PHASE=45 * self.sdram_lag / self.divider,
                i_CLKIN1=oscillator, i_CLKFBIN=feedback, i_RST=0, i_PWRDWN=0,
                o_CLKFBOUT=feedback, o_CLKOUT0=system, o_CLKOUT1=sdram, o_LOCKED=locked,
            )  # fmt: skip
        frequency = f"{self.mhz:.6f} MHz"
        lag_ps = int(125_000 * self.sdram_lag / (self.oscillator_mhz * self.multiplier) + 0.5)
        return Instance(
            "altera_pll", p_reference_clock_frequency=f"{float(self.oscillator_mhz)} MHz",
            p_operation_mode="direct", p_number_of_clocks=2,
            p_output_clock_frequency0=frequency, p_phase_shift0="0 ps", p_duty_cycle0=50,
            p_output_clock_frequency1=frequency, p_phase_shift1=f"{lag_ps} ps", p_duty_cycle1=50,
            i_refclk=oscillator, i_rst=0, i_fbclk=0, o_outclk=Cat(system, sdram), o_locked=locked,
        )  # fmt: skip


def plan_clock(family: Family, oscillator_hz: float, mhz: float, sdram_lead_ns: float) -> ClockPlan:
    """The fastest clock that the PLL can make, up to `mhz`."""
    if not LOWEST_MHZ <= mhz <= HIGHEST_MHZ:
        raise InputError(f"The clock must be from {LOWEST_MHZ} to {HIGHEST_MHZ} MHz, not {mhz:g}")
    oscillator = Fraction(round(oscillator_hz), 10**6)
    low, high = _VCO_MHZ[family.command]
    # Messages round a frequency to two decimals, and that figure must give the same plan again.
    limit = Fraction(mhz) + Fraction(1, 200)
    plans = [
        ClockPlan(family, oscillator, multiplier, -(-oscillator * multiplier // limit), sdram_lead_ns)
        for multiplier in range(2, 65)
        if low <= oscillator * multiplier <= high
    ]
    if not plans:
        raise InputError(f"The PLL cannot work from an oscillator of {float(oscillator):g} MHz")
    middle = (low + high) / 2
    return max(plans, key=lambda plan: (plan.mhz, -abs(oscillator * plan.multiplier - middle)))
