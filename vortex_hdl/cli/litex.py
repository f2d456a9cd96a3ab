"""`vortex-hdl litex`"""

import argparse
import sys
from dataclasses import replace
from ipaddress import IPv4Address
from pathlib import Path
from typing import TYPE_CHECKING

from ..config import Config
from ..errors import InputError
from ..fpga.board import FLOWS
from . import build, options

if TYPE_CHECKING:
    from ..litex.targets import Target

HELP = "Make a LiteX SoC with a CPU, a GPU, DDR3 and Ethernet for an FPGA board"

#: The keys of `litex.targets.TARGETS`, which cannot be imported without LiteX.
BOARDS = "ecpix-5", "arty-a7"
#: LiteX's own default.
_ADDRESS = IPv4Address("192.168.1.50")
_BAUDS = range(9600, 3_000_001)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("board", choices=BOARDS, metavar="BOARD", help=" or ".join(BOARDS))
    parser.add_argument(
        "-o", "--output", required=True, metavar="DIR", help="for the sources, the bitstream and the logs"
    )
    parser.add_argument("--clock", type=float, metavar="MHZ", help="the clock (default: the board's)")
    parser.add_argument("--flow", choices=FLOWS, default=FLOWS[0], help="on an ECP5, as for `build`")
    parser.add_argument("--seed", type=options.number, default=1, metavar="N", help="chooses a placement")
    bridge = parser.add_mutually_exclusive_group()
    bridge.add_argument(
        "--ip", type=_address, default=_ADDRESS, metavar="ADDRESS", help="the board's (default: %(default)s)"
    )
    bridge.add_argument(
        "--uart", type=options.number, metavar="BAUD", help="reach the GPU by the serial port, not Ethernet"
    )
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--program", action="store_true", help="then load the board with openFPGALoader")
    action.add_argument("--sources-only", action="store_true", help="stop before synthesis")
    options.add_hardware(parser)


def _address(text: str) -> IPv4Address:
    try:
        address = IPv4Address(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected an address such as {_ADDRESS}, not {text!r}") from None
    if address.is_loopback or address.is_multicast or address.is_unspecified or address.is_reserved:
        raise argparse.ArgumentTypeError(f"no board on a network can have the address {address}")
    return address


def execute(arguments: argparse.Namespace) -> int:
    build.check_seed(arguments.seed)
    if arguments.uart is not None and arguments.uart not in _BAUDS:
        raise InputError(f"--uart must be from {_BAUDS[0]} to {_BAUDS[-1]} baud, not {arguments.uart}")

    from ..fpga import flow, programming
    from ..litex import building, generation

    target = _target(arguments)
    if arguments.program and not target.ecp5:
        raise InputError(f"--program is for ECP5 boards; a bitstream for the {target.part} needs Vivado")
    loader = programming.programmer(target.programmer) if arguments.program else None
    generation.check_directory(Path(arguments.output))
    directory = build.output_directory(arguments.output)
    soc = target.soc(ip_address=str(arguments.ip), baud=arguments.uart)
    building.write_sources(soc, directory)
    if arguments.sources_only:
        print(f"Wrote the SoC's sources and BIOS in {directory}", file=sys.stderr)
        return 0
    report = building.build(target, soc, directory, flow=arguments.flow, seed=arguments.seed)
    script = directory / "gateware" / f"build_{soc.get_build_name()}.sh"
    build.print_summary(report, target.capacity, directory, script)
    port = f"uartbone://DEVICE?baud={arguments.uart}" if arguments.uart else f"udp://{arguments.ip}"
    print(f"A host reaches it with --backend board --port {port}", file=sys.stderr)
    if loader:
        programming.program(loader, directory / flow.BITSTREAM)
    return 0


def _target(arguments: argparse.Namespace) -> "Target":
    from ..litex.targets import TARGETS

    target = TARGETS[arguments.board]
    base = target.config if arguments.preset is None else Config.preset(arguments.preset)
    clock = target.clock_mhz if arguments.clock is None else arguments.clock
    return replace(target, config=base.replace(**options.settings_of(arguments)), clock_mhz=clock)
