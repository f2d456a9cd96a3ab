"""What `--port` may name."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from urllib.parse import SplitResult, parse_qsl, urlsplit

from ...errors import InputError
from ...rtl.board.mailbox_protocol import DEFAULT_ADDRESS, MAILBOX_BYTES
from .bridge_link import BridgeLink
from .bridges import Bridge, Etherbone, LitexServer, Uartbone
from .link import Link
from .serial_link import SerialLink
from .serial_ports import known_ports

_FORMS = "udp://HOST[:PORT], tcp://HOST[:PORT] or uartbone://DEVICE"
#: LiteX's own defaults.
_NETWORK_PORT, _BAUD = 1234, 115_200


def open_link(port: str | None) -> Link:
    if not port:
        raise InputError(
            f"The board backend needs a serial port (--port DEVICE), or for LiteX {_FORMS}; {known_ports()}"
        )
    name = str(port)
    if "://" not in name:
        return SerialLink(name)
    try:
        bridge, address = _parse(urlsplit(name))
    except ValueError as error:
        raise InputError(f"Cannot use the port {name}: {error}") from None
    return BridgeLink(name, bridge, address)


def _parse(url: SplitResult) -> tuple[Callable[[], Bridge], int]:
    """What opens the bridge, and the mailbox's address."""
    settings = {"mailbox": DEFAULT_ADDRESS} | ({"baud": _BAUD} if url.scheme == "uartbone" else {})
    for key, text in parse_qsl(url.query, keep_blank_values=True):
        if key not in settings:
            raise ValueError(f"it has no setting {key!r}, only {' and '.join(settings)}")
        settings[key] = _number(key, text)
    if (address := settings["mailbox"]) % MAILBOX_BYTES:
        raise ValueError(f"mailbox must be a multiple of {MAILBOX_BYTES:#x}")

    if url.scheme == "uartbone" and (device := url.netloc + url.path):
        return partial(Uartbone, device, settings["baud"]), address
    if url.scheme in ("udp", "tcp") and url.hostname and not url.path.strip("/") and url.port != 0:
        kind = Etherbone if url.scheme == "udp" else LitexServer
        return partial(kind, url.hostname, url.port or _NETWORK_PORT), address
    raise ValueError(f"it must be a serial port, {_FORMS}")


def _number(key: str, text: str) -> int:
    with suppress(ValueError):
        if 0 < (value := int(text, 0)) < 1 << 32:
            return value
    raise ValueError(f"{key} must be a whole number from 1 to 0xffffffff, not {text!r}")
