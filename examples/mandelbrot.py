"""Draws the Mandelbrot set on the simulated GPU, writes it as a PNG file, and shows it in the terminal."""

import argparse
import struct
import sys
import zlib
from pathlib import Path

import numpy as np
from rich.color import Color
from rich.console import Console
from rich.style import Style
from rich.text import Text

from vortex_hdl import Config, Device, Result, VortexError

KERNEL = Path(__file__).with_suffix(".cl")
CORNER, SPAN = (-2.25, 1.125), 3.0


def draw(device: Device, width: int, limit: int) -> tuple[np.ndarray, Result]:
    height = width * 3 // 4
    picture = np.zeros((height, width, 4), np.uint8)
    result = device.launch(KERNEL, "mandelbrot", (width, height), None, picture, CORNER, SPAN / width, limit)
    return picture, result


def png(picture: np.ndarray) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    height, width, _ = picture.shape
    header = chunk(b"IHDR", struct.pack(">2I5B", width, height, 8, 6, 0, 0, 0))
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in picture))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", rows) + chunk(b"IEND", b"")


def show(picture: np.ndarray) -> None:
    """A character is two pixels high: a half block in colour, or else a shade of ASCII."""
    console = Console()
    step = -(-picture.shape[1] // console.width)
    pixels = picture[::step, ::step, :3].tolist()
    coloured = console.color_system and not console.no_color and console.encoding.startswith("utf")
    for upper, lower in zip(pixels[::2], pixels[1::2], strict=False):
        line = Text()
        for top, bottom in zip(upper, lower, strict=True):
            if coloured:
                line.append("▀", Style(color=Color.from_rgb(*top), bgcolor=Color.from_rgb(*bottom)))
            else:
                line.append(" .:-=+*#%"[top[0] * 9 // 256] if any(top) else "@")
        console.print(line)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default="mandelbrot.png", help="default: %(default)s")
    parser.add_argument("--width", type=int, default=80, help="in pixels, 4 to 4096; default: %(default)s")
    parser.add_argument("--limit", type=int, default=48, help="of iterations; default: %(default)s")
    parser.add_argument("--preset", default="default", help="the GPU; default: %(default)s")
    parser.add_argument("--backend", default="verilator", help="default: %(default)s")
    options = parser.parse_args()
    if not 4 <= options.width <= 4096 or options.limit < 1:
        parser.error("--width must be from 4 to 4096, and --limit at least 1")
    try:
        with Device(Config.preset(options.preset), options.backend) as device:
            picture, result = draw(device, options.width, options.limit)
        show(picture)
        options.output.write_bytes(png(picture))
    except (VortexError, OSError) as error:
        print(error, file=sys.stderr)
        return getattr(error, "exit_status", 2)
    print(f"{options.output}: {result.cycles:,} cycles, with {result.lane_occupancy:.0%} of the lanes active")
    return 0


if __name__ == "__main__":
    sys.exit(main())
