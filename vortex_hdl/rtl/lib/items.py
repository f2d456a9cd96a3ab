"""Arrays within records."""

from typing import Any

from amaranth import Format, Shape, Value
from amaranth.hdl import ShapeCastable
from amaranth.lib import data


class Items(data.ArrayLayout):
    """An array whose elements are `name.0`, `name.1` and so on in Verilog and in waves.

    Those of a plain `ArrayLayout` are `name[0]`, which is also what Yosys calls bit 0 of `name`. That clash
    can crash `synth_ecp5`.
    """

    def format(self, value: Any, format_spec: str) -> Any:
        shape, bits = self.elem_shape, Value.cast(value)
        elements = [bits.word_select(index, Shape.cast(shape).width) for index in range(self.length)]
        if isinstance(shape, ShapeCastable):
            elements = [shape(element) for element in elements]
        return Format.Struct(bits, {str(index): Format("{}", item) for index, item in enumerate(elements)})
