"""What `generate --bus` writes: the GPU with a bus's ports, and a C header of its registers."""

from pathlib import Path
from string import Template
from typing import Any

from ...config import Config, Sizes
from ...errors import InputError
from ...isa.control import IDENTITY, Cause, Command, Counter, Register, Status, Wait
from .registers import CONSOLE_VALID, CONTROL_ADDRESS_BITS, WINDOW_STRIDE, WINDOWS, Interrupt, SocRegister

BUSES = ("axi4", "wishbone")
DATA_WIDTHS = (32, 64, 128, 256, 512)


def soc_config(config: Config, bus: str, data_width: int | None) -> Config:
    """The GPU with a memory port of the bus's width. Wishbone's standard ends at 64 bits."""
    if data_width is None:
        own = 8 * Sizes(config).bus_bytes
        data_width = 32 if bus == "wishbone" and own > 64 else own
    if data_width not in DATA_WIDTHS:
        raise InputError(
            f"The data width must be one of {', '.join(map(str, DATA_WIDTHS))}, not {data_width}"
        )
    if data_width > 8 * config.line_bytes:
        raise InputError(
            f"A bus of {data_width} bits is wider than a cache line of {config.line_bytes} bytes; "
            f"add --set line_bytes={data_width // 8}"
        )
    return config.replace(bus_bytes=data_width // 8)


def on_bus(gpu: Any, bus: str) -> Any:
    from .wrappers import Axi4Gpu, WishboneGpu

    return (Axi4Gpu if bus == "axi4" else WishboneGpu)(gpu)


def soc_header(name: str) -> str:
    """Its macros and its function begin with `name`, that of the top module."""
    sections: list[dict[str, int]] = [{
        "IDENTITY": IDENTITY, "REGISTER_BYTES": 1 << CONTROL_ADDRESS_BITS, "WINDOWS": WINDOWS,
        "WINDOW_STRIDE": WINDOW_STRIDE, "CONSOLE_VALID": CONSOLE_VALID,
    }]  # fmt: skip
    for prefix, names in (
        ("REG", Register), ("REG", SocRegister), ("COMMAND", Command), ("STATUS", Status),
        ("INTERRUPT", Interrupt), ("CAUSE", Cause), ("WAIT", Wait), ("COUNTER", Counter),
    ):  # fmt: skip
        sections.append({f"{prefix}_{key}": member.value for key, member in names.__members__.items()})
    definitions = "\n\n".join(
        "\n".join(f"#define {name.upper()}_{key} 0x{value:02X}u" for key, value in section.items())
        for section in sections
    )
    return Template(Path(__file__).with_name("registers.h.in").read_text()).substitute(
        definitions=definitions, name=name, NAME=name.upper()
    )
