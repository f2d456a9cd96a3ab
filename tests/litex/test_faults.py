"""Each fault between a host and a simulated SoC gives a retry or an error."""

import time
from random import Random

import pytest

from tests.litex.kernels import counts_once
from vortex_hdl import Device, InputError, ToolError
from vortex_hdl.backends.board import bridges

pytestmark = pytest.mark.litex


@pytest.fixture
def device(soc):
    with Device(backend="board", port=soc.ports["udp"]) as device:
        yield device


def shorten_timeout(device):
    """To what the simulator needs for a long request, on this machine as busy as it is."""
    assert counts_once(device, 4)
    device.write(0x1_0000, b"mapped")
    start = time.monotonic()
    device.write(0x1_0000, b"\xff" * 2000)
    device.backend.link.timeout = max(3 * (time.monotonic() - start), 0.3)


def unreliable(seed):
    """Loses three datagrams, repeats some, and holds others back until one more has passed."""
    random, held, losses = Random(seed), [], [3]

    def carry(datagram):
        late, held[:] = held[:], []
        if (fate := random.random()) < 0.1 and losses[0]:
            losses[0] -= 1
            held.extend([datagram] * (losses[0] % 2))
            return late
        return [datagram, *late] + [datagram] * (fate > 0.8 and len(datagram) < 200)

    return carry


def test_datagrams_that_are_lost_repeated_or_late_cost_only_retries(soc, device):
    shorten_timeout(device)
    soc.to_board, soc.to_host = unreliable(1), unreliable(2)
    assert counts_once(device)
    assert device.backend.link.retries >= 3


def test_a_start_whose_answer_is_lost_is_not_carried_out_again(soc, device, monkeypatch):
    link, run = device.backend.link, device.backend.link.run

    def lose_the_first_answer(commands, *, once=False):
        if once:
            retries = link.retries
            soc.to_host = lambda datagram: [datagram] * (link.retries > retries)
        return run(commands, once=once)

    shorten_timeout(device)
    monkeypatch.setattr(link, "run", lose_the_first_answer)
    assert counts_once(device, 8)
    assert link.retries


@pytest.mark.parametrize("direction", ["to_board", "to_host"])
def test_serial_bytes_that_are_lost_or_damaged_cost_only_retries(soc, monkeypatch, direction):
    random, faults = Random(3), [b"", None, b"", None]

    def damage(data):
        if faults and random.random() < len(data) / 400:
            at, fault = random.randrange(len(data)), faults.pop()
            data = data[:at] + (bytes([data[at] ^ 0x10]) if fault is None else fault) + data[at + 1 :]
        return [data]

    # The bridge gives a command up after 0.1 s of the SoC's time, which is 100,000 cycles.
    monkeypatch.setattr(bridges, "sleep", lambda seconds: soc.wait_cycles(seconds * 1e6))
    with Device(backend="board", port=soc.ports["uartbone"]) as device:
        shorten_timeout(device)
        setattr(soc, direction, damage)
        assert counts_once(device)
        assert not faults and device.backend.link.retries


def test_a_network_that_falls_silent_is_an_error(soc, device):
    device.backend.link.timeout = 0.02
    soc.to_board = lambda datagram: []
    with pytest.raises(ToolError, match="no sound answer in 10 tries"):
        device.write(0x1_0000, b"data")


def test_a_reset_gives_an_error_and_no_data_and_the_next_host_waits_for_the_bios(soc, device):
    device.write(0x1_0000, b"data")
    soc.reset()
    soc.console_until("Initializing SDRAM")
    for _ in range(2):
        with pytest.raises(ToolError, match="was reset"):
            device.read(0x1_0000, 4)
    device.close()
    with Device(backend="board", port=soc.ports["udp"]) as device:
        assert device.read(0x1_0000, 4) == bytes(4) and counts_once(device, 8)
    soc.await_bios()


def test_a_second_host_takes_over_and_the_first_changes_nothing(soc, device):
    device.write(0x1_0000, b"one ")
    with pytest.raises(InputError, match="another program is using UDP port"):
        Device(backend="board", port=soc.ports["udp"])
    with Device(backend="board", port=soc.ports["uartbone"]) as second:
        second.write(0x1_0000, b"two ")
        with pytest.raises(ToolError, match="was reset or taken over"):
            device.write(0x1_0000, b"late")
        assert second.read(0x1_0000, 4) == b"two "


def test_a_dram_that_failed_its_test_is_refused(soc):
    soc.write(soc.register("ddrctrl_init_error"), [1])
    try:
        with pytest.raises(ToolError, match="failed the BIOS's memory test"):
            Device(backend="board", port=soc.ports["udp"])
    finally:
        soc.write(soc.register("ddrctrl_init_error"), [0])


def test_an_address_with_no_mailbox_is_refused(soc):
    with pytest.raises(ToolError, match="has no GPU's mailbox at 0x10000000"):
        Device(backend="board", port=f"{soc.ports['udp']}?mailbox={soc.base('sram'):#x}")
