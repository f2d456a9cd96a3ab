"""Carries UDP between this machine's loopback and the simulated SoC's Ethernet pads."""

import struct
from socket import inet_aton

#: As the frames have them. These addresses exist only inside the simulation.
SOC_ADDRESS, HOST_ADDRESS, SOC_PORT = "192.0.2.50", "192.0.2.100", 1234
_SOC_MAC, _HOST_MAC = bytes.fromhex("10e2d5000000"), bytes.fromhex("020000000001")
_IP, _ARP = b"\x08\x00", b"\x08\x06"
_UDP_AT = 14 + 20


def frame_of(payload):
    udp = struct.pack(">HHHH", SOC_PORT, SOC_PORT, 8 + len(payload), 0) + payload
    ip = struct.pack(">BBHIBBH", 0x45, 0, 20 + len(udp), 0, 64, 17, 0)
    ip += inet_aton(HOST_ADDRESS) + inet_aton(SOC_ADDRESS)
    checksum = -sum(struct.unpack(">10H", ip)) % 0xFFFF
    return _ethernet(_IP, ip[:10] + struct.pack(">H", checksum) + ip[12:] + udp)


def arp_answer(frame):
    """None unless the frame asks for an address."""
    if frame[12:14] != _ARP:
        return None
    ends = _HOST_MAC + inet_aton(HOST_ADDRESS) + _SOC_MAC + inet_aton(SOC_ADDRESS)
    return _ethernet(_ARP, frame[14:20] + b"\x00\x02" + ends)


def payload_of(frame):
    """None for what is no datagram, such as a frame that a reset cut short."""
    if frame[12:14] != _IP or len(frame) < _UDP_AT + 8:
        return None
    (length,) = struct.unpack_from(">H", frame, _UDP_AT + 4)
    return frame[_UDP_AT + 8 : _UDP_AT + length]


def _ethernet(kind, payload):
    return (_SOC_MAC + _HOST_MAC + kind + payload).ljust(60, b"\0")
