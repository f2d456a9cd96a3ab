"""The host's code against the board's real system, with a stand-in for the GPU."""

import os
import shutil
import time
from random import Random

import pytest

from tests.backends.board.simulated import SMALL_SDRAM, SimulatedBoard, board_command, system_verilog
from tests.rtl.copier import WORDS, Copier
from tests.support import TINY
from vortex_hdl import Device, InputError, ToolError
from vortex_hdl.backends.board import backend
from vortex_hdl.backends.board.link import TIMEOUT_SETTING
from vortex_hdl.backends.board.serial_link import decode_frame, encode_frame
from vortex_hdl.backends.interface import Launch
from vortex_hdl.files import PACKAGE
from vortex_hdl.isa.control import Register
from vortex_hdl.isa.memory_map import STARTUP_ADDRESS, USER_BASE
from vortex_hdl.rtl.board import link_protocol

CONFIG = TINY.replace(bus_bytes=4, forwarding=False)
SOURCE, TARGET = STARTUP_ADDRESS, 0x2000_0FF0
DATA = Random(1).randbytes(4 * WORDS)


@pytest.fixture(scope="module")
def command():
    return board_command(system_verilog(Copier(), CONFIG, SMALL_SDRAM), SMALL_SDRAM)


@pytest.fixture
def board(command, monkeypatch):
    monkeypatch.setenv(TIMEOUT_SETTING, "30")
    with SimulatedBoard(command) as board:
        yield board


@pytest.fixture
def device(board):
    with Device(backend="board", port=board.port) as device:
        yield device


def copy(device):
    """Returns what was printed, and the stand-in's exit word."""
    device.write(SOURCE, DATA)
    device.backend.reserve(TARGET, len(DATA))
    device.backend.start(Launch(argument=TARGET))
    console, finished = [], False
    while not finished:
        finished, _, printed = device.backend.advance(10_000)
        console += printed
    assert {item[:3] for item in console} == {(17, 33, 18)}
    return bytes(item.value for item in console), device.backend.finish().exit_word


def test_the_bitstream_reports_its_configuration_memory_and_clock(device):
    assert device.config == CONFIG
    assert (device.backend.memory_bytes, device.backend.clock_hz) == (1 << 20, 60_000_000)
    assert device.backend.sdram_column_bits == SMALL_SDRAM.column_bits


def test_memory_keeps_any_range_of_bytes_and_is_zero_elsewhere(device):
    random, base = Random(2), 0x7FFF_E000
    expected = bytearray(0x4000)
    for _ in range(40):
        size = random.choice([0, 1, 2, 3, 5, 11, 2500])
        start = random.choice([0x1000 - random.randrange(8), random.randrange(0x2800)])
        data = bytes(size) if random.random() < 0.3 else random.randbytes(size)
        if any(data) or random.random() < 0.5:
            device.write(base + start, data)
        else:
            device.backend.clear(base + start, size)
        expected[start : start + size] = data
    assert device.read(base, len(expected)) == expected
    assert device.read(base + 0xFFD, 6) == expected[0xFFD:0x1003]


def test_a_run_reaches_memory_and_prints_more_than_the_ring_holds(device):
    assert copy(device) == (DATA[::4], 1)
    assert device.read(TARGET, len(DATA)) == DATA


def test_an_unmapped_write_is_an_error_and_lands_nowhere(device):
    device.write(SOURCE, DATA)
    assert device.run(argument=0x4000_0000).exit_code == 0x101
    assert device.read(SOURCE, len(DATA)) == DATA


def test_the_whole_heap_can_be_used_beside_a_program_and_more_is_refused(device):
    assert device.backend.heap_bytes > 700_000
    device.backend.reserve(USER_BASE, device.backend.heap_bytes)
    device.write(SOURCE, DATA)
    assert device.run(argument=USER_BASE + device.backend.heap_bytes - len(DATA)).exit_code == 1
    with pytest.raises(InputError, match=r"no room for 500,000 bytes at 0x40000000: .* 1,048,576 bytes"):
        device.write(0x4000_0000, bytes(500_000))


def test_too_many_scattered_regions_are_refused(device):
    with pytest.raises(InputError, match=r"cannot map 0xf0000100.* at most 15"):
        for region in range(16):
            device.write(region << 28 | 0x100, b"x")


def test_damaged_and_lost_bytes_cost_retries_and_nothing_else(device, board):
    random, budget = Random(3), {"to_board": 4, "to_host": 4}

    def noisy(direction):
        def damage(data):
            if budget[direction] and random.random() < len(data) / 2500:
                budget[direction] -= 1
                at = random.randrange(len(data))
                return data[:at] + random.choice([b"", bytes([data[at] ^ 4])]) + data[at + 1 :]
            return data

        return damage

    device.backend.link.timeout = 0.5
    board.to_board, board.to_host = noisy("to_board"), noisy("to_host")
    assert copy(device) == (DATA[::4], 1)
    assert device.read(TARGET, len(DATA)) == DATA
    assert device.backend.link.retries >= 2


@pytest.mark.parametrize("direction", ["to_board", "to_host"])
def test_an_adapter_that_loses_every_long_frame_gets_short_ones(device, board, direction):
    length = 0

    def overflow(data):
        nonlocal length
        kept = bytearray()
        for byte in data:
            length = 0 if byte == link_protocol.DELIMITER else length + 1
            kept += bytes([byte] * (length <= 400))
        return bytes(kept)

    device.backend.reserve(SOURCE, len(DATA))
    device.backend.link.timeout = 0.5
    setattr(board, direction, overflow)
    device.write(SOURCE, DATA)
    assert device.read(SOURCE, len(DATA)) == DATA and device.backend.link.retries


def test_a_reply_that_trickles_in_for_longer_than_all_the_tries_is_accepted(device, board):
    device.write(SOURCE, DATA[:100])
    device.backend.link.timeout = 0.1

    def trickle(data):
        for byte in data:
            time.sleep(0.012)
            board.send_to_host(bytes([byte]))
        return b""

    board.to_host = trickle
    assert device.read(SOURCE, 100) == DATA[:100]


def test_a_start_whose_reply_is_lost_does_not_start_the_gpu_twice(device, board):
    link = device.backend.link
    link.timeout = 0.5
    board.to_host = lambda data: data if link.retries else b""
    device.backend.transact([(Register.COMMAND, 1)])
    assert link.retries
    assert device.backend.transact([(Register.EXIT_CODE, None)])[0] & 0xFF == 1


def test_a_new_connection_ends_an_abandoned_run_and_drops_its_output(board):
    with Device(backend="board", port=board.port) as device:
        device.write(SOURCE, b"\xff" * len(DATA))
        device.backend.start(Launch(argument=SOURCE))
    with Device(backend="board", port=board.port) as device:
        assert device.read(SOURCE, 8) == bytes(8)
        assert copy(device) == (DATA[::4], 2)


def test_a_pulled_cable_is_an_error_at_once(device, board):
    board.pull_cable()
    for _ in range(2):
        with pytest.raises(ToolError, match=f"Lost the board on {board.port}"):
            device.write(SOURCE, DATA)


def test_a_board_that_falls_silent_is_an_error(device, board):
    device.backend.link.timeout = 0.01
    board.to_host = lambda data: b""
    with pytest.raises(ToolError, match="no sound answer in 10 tries"):
        device.write(SOURCE, b"data")


def test_a_board_that_was_reset_gives_an_error_and_no_data(device, board):
    device.write(SOURCE, b"data")
    board.power_cycle()
    with pytest.raises(ToolError, match="was reset"):
        device.read(SOURCE, 4)


def test_a_bitstream_of_another_shape_is_refused_with_the_differences(board):
    with pytest.raises(InputError, match="it has threads = 2, not 4; forwarding = False, not True"):
        Device(TINY.replace(threads=4), backend="board", port=board.port)
    Device(TINY.replace(forwarding=False), backend="board", port=board.port).close()


@pytest.mark.parametrize(
    "edited", ["rtl/lanes/alu.py", "rtl/board/sdram.py", "isa/instructions.py", "config.py"]
)
def test_a_bitstream_of_other_sources_is_refused(board, monkeypatch, tmp_path, edited):
    for name in ("rtl", "isa"):
        shutil.copytree(PACKAGE / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(PACKAGE / "config.py", tmp_path)
    monkeypatch.setattr(link_protocol, "PACKAGE", tmp_path)
    monkeypatch.setattr(backend, "fingerprint", link_protocol.fingerprint.__wrapped__)
    Device(backend="board", port=board.port).close()
    (tmp_path / edited).write_text((tmp_path / edited).read_text() + "LATER = 1\n")
    with pytest.raises(ToolError, match="another version of vortex-hdl; build it again"):
        Device(backend="board", port=board.port)


@pytest.mark.parametrize("answer", [b"", b"login: \x7e"])
def test_a_port_with_something_else_on_it_is_an_error(board, monkeypatch, answer):
    monkeypatch.setenv(TIMEOUT_SETTING, "0.05")
    board.to_host = lambda data: answer
    with pytest.raises(ToolError, match="No vortex-hdl bitstream answers"):
        Device(backend="board", port=board.port)


def test_a_port_in_use_is_refused(device, board):
    with pytest.raises(InputError, match="another program is using it"):
        Device(backend="board", port=board.port)


def test_a_missing_port_is_named(tmp_path):
    (tmp_path / "file").touch()
    for port, message in [
        (None, "needs a serial port"),
        (tmp_path / "absent", "absent: No such file"),
        (tmp_path / "file", "file: it is no serial port"),
    ]:
        with pytest.raises(InputError, match=message):
            Device(backend="board", port=port and os.fspath(port))


@pytest.mark.parametrize("text", ["soon", "0", "nan", "1e9"])
def test_a_bad_timeout_is_refused(monkeypatch, tmp_path, text):
    monkeypatch.setenv(TIMEOUT_SETTING, text)
    with pytest.raises(InputError, match=TIMEOUT_SETTING):
        Device(backend="board", port=os.fspath(tmp_path))


def test_any_body_survives_framing():
    random = Random(4)
    for _ in range(500):
        body = bytes(random.choices(b"\x7d\x7e\x5d\x5e", k=random.randint(1, 6)))
        assert decode_frame(encode_frame(body)[1:-1]) == body
