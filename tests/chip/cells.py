"""A library of a few cells whose figures are simple enough to check by hand, and a design to map to it."""

from amaranth import Module, Signal, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from tests.support import SHARED
from vortex_hdl.rtl.lib.ram import Ram
from vortex_hdl.rtl.lib.replicated import Replicated

SKY130 = SHARED / "chip" / "sky130hd_tt.lib.gz"


def library_text(*, ns=1, pf=1):
    """The same library in any units: `ns` and `pf` are what the file's own are worth."""

    def table(kind, base, slope):
        rows = (", ".join(f"{(base + slope * load + slew / 8) / ns:g}" for load in (0, 1)) for slew in (0, 1))
        return f'{kind} (grid) {{ values ("{next(rows)}", \\\n "{next(rows)}"); }}\n'

    def arc(pin, strength, more=""):
        kinds = "cell_rise", "cell_fall", "rise_transition", "fall_transition"
        tables = "".join(table(kind, 0.02, 8 / strength) for kind in kinds)
        return f'timing () {{ related_pin : "{pin}"; {more}\n{tables}}}\n'

    def inputs(pins, strength=1, more=""):
        load = f"capacitance : {0.002 * strength / pf:g};"
        return "".join(f"pin ({pin}) {{ direction : input; {load} {more} }}\n" for pin in pins)

    def gate(name, area, pins, function, strength=1):
        arcs = "".join(arc(pin, strength) for pin in pins)
        output = f'pin (Y) {{ direction : output; function : "{function}";\n{arcs}}}'
        return (
            f"cell ({name}) {{ area : {area};\n{inputs(pins, 1 if 'BUF' in name else strength)}{output} }}\n"
        )

    shares = {"input": 50, "output": 50, "slew_lower": 20, "slew_upper": 80}
    thresholds = (
        f"{key}_threshold_pct_{edge} : {shares[key]};" for key in shares for edge in ("rise", "fall")
    )
    limits = " ".join(
        f'{edge}_constraint (scalar) {{ values ("{0.1 / ns:g}"); }}' for edge in ("rise", "fall")
    )
    setup = f'timing () {{ related_pin : "C"; timing_type : setup_rising; {limits} }}'
    return f"""/* For tests. */
library (toy) {{
delay_model : table_lookup;
time_unit : "{"1ns" if ns == 1 else f"{ns * 1000:g}ps"}";
capacitive_load_unit (1, {"pf" if pf == 1 else "ff"});
{" ".join(thresholds)}
lu_table_template (grid) {{
variable_1 : input_net_transition; variable_2 : total_output_net_capacitance;
index_1 ("0, {1 / ns:g}"); index_2 ("0, {1 / pf:g}");
}}
{gate("INV", 1, "A", "!A")}{gate("INV4", 3, "A", "A'", 4)}
{gate("BUF", 2, "A", "A")}{gate("BUF8", 6, "A", "A", 8)}
{gate("NAND", 2, "AB", "!(A B)")}{gate("NOR", 2, "AB", "!(A+B)")}{gate("XOR", 4, "AB", "A^B")}
{gate("BANNED", 0.5, "AB", "A&B").replace("area", "dont_use : true; area")}
cell (DFF) {{ area : 10; ff (IQ, IQN) {{ clocked_on : "C"; next_state : "D"; }}
{inputs("C", more="clock : true;")}{inputs("D", more=setup)}
pin (Q) {{ direction : output; function : "IQ"; {arc("C", 1, "timing_type : rising_edge;")} }} }}
}}
"""


class Lane(Replicated):
    module_name = "lane"

    def __init__(self):
        super().__init__({"enable": In(1), "a": In(32), "held": Out(32), "spare": Out(32)})

    def build(self, platform):
        m = Module()
        with m.If(self.enable):
            m.d.sync += self.held.eq(self.a)
        following = Signal(signed(32))
        m.d.sync += following.eq(self.a.as_signed() + 1)
        m.d.comb += self.spare.eq(following >> 1 ^ following << 1)
        return m


class Design(wiring.Component):
    """One flip-flop enables 256 others. It has a RAM that is a macro, and one that is too small to be."""

    enable: In(1)
    address: In(4)
    data: In(32)
    result: Out(32)
    small_result: Out(2)

    def elaborate(self, platform):
        m = Module()
        enable = Signal()
        m.d.sync += enable.eq(self.enable)
        m.submodules.large = large = Ram(32, 16, granularity=8)
        m.submodules.small = small = Ram(2, 4, asynchronous=True)
        for ram in large, small:
            m.d.comb += [
                ram.write_enable.eq(self.data[:4]), ram.write_data.eq(self.data),
                ram.write_address.eq(self.address), ram.read_address.eq(self.address[::-1]),
            ]  # fmt: skip
        value = large.read_data
        for index in range(8):
            m.submodules[f"lane{index}"] = lane = Lane()
            m.d.comb += [lane.enable.eq(enable), lane.a.eq(value)]
            value = lane.held
        m.d.comb += [self.result.eq(value ^ lane.spare), self.small_result.eq(small.read_data)]
        return m
