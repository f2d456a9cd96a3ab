"""Opens serial ports, and says why one cannot be."""

import os
from contextlib import suppress

import serial

from ...errors import InputError

if os.name == "posix":
    import termios

    PORT_ERRORS: tuple[type[Exception], ...] = (OSError, termios.error)
else:
    PORT_ERRORS = (OSError,)


def open_port(name: str, baud: int) -> serial.Serial:
    port = serial.Serial(baudrate=baud, timeout=0.02, write_timeout=5, exclusive=True)
    # Some boards wire these lines to a reset.
    port.port, port.dtr, port.rts = name, False, False
    try:
        port.open()
    except (ValueError, *PORT_ERRORS) as error:
        raise InputError(f"Cannot open the port {name}: {_why_not(error)}") from None
    # Otherwise an FTDI adapter holds each reply for 16 ms. Only Linux offers this, for some adapters.
    with suppress(AttributeError, NotImplementedError, ValueError, OSError):
        port.set_low_latency_mode(True)
    return port


def _why_not(error: Exception) -> str:
    if "exclusively lock" in str(error):
        return "another program is using it"
    number = getattr(error, "errno", None)
    return f"{os.strerror(number) if number else 'it is no serial port'}; {known_ports()}"


def known_ports() -> str:
    from serial.tools.list_ports import comports

    names = sorted(port.device for port in comports() if port.vid is not None)
    return f"the USB serial ports are {', '.join(names)}" if names else "no USB serial port is connected"
