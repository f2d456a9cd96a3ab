"""Random requests through each bus master, which must behave as one memory that keeps their order."""

from collections import deque
from random import Random

import cocotb
from bus_models import AxiMemory, WishboneMemory, reset
from cocotb.triggers import FallingEdge, RisingEdge

BASE, BAD, SIZE = 0x8000_0E00, 0x8000_1200, 0x500
#: As if a window had put the GPU's I/O here.
IO = range(BASE, BASE + 0x200)


def requests(random, size):
    """Runs of neighbours in a small range across a 4 KiB boundary, so that reads and writes often collide."""
    while True:
        write, start = random.random() < 0.5, random.randrange(0, SIZE, size)
        for offset in range(start, min(SIZE, start + size * random.choice([1, 1, 2, 4, 20])), size):
            data, mask = random.getrandbits(8 * size), random.randrange(1, 1 << size)
            yield write, BASE + offset, data, mask, BASE + offset in IO


async def watch_axi(dut, name):
    """Holds the master to the rules of device memory, and to offering data only with their address."""

    def value(signal):
        return int(getattr(dut, f"{name}_bus_{signal}").value)

    unanswered, owed_bursts = deque(), 0
    while True:
        await RisingEdge(dut.clk)
        assert not value("wvalid") or value("awvalid") or owed_bursts > 0, (
            "data are offered without an address"
        )
        owed_bursts += (value("awvalid") & value("awready")) - (
            value("wvalid") & value("wready") & value("wlast")
        )
        for channel in ("ar", "aw"):
            if value(f"{channel}valid"):
                assert value(f"{channel}cache") == (0b0000 if value(f"{channel}addr") in IO else 0b0010)
        if value("arvalid") and value("araddr") in IO:
            assert not any(address in IO for address in unanswered), "a read of I/O has passed a write"
        if value("awvalid") and value("awready"):
            assert value("awaddr") not in IO or not value("awlen"), "stores to I/O were joined"
            unanswered.append(value("awaddr"))
        if value("bvalid"):
            unanswered.popleft()


@cocotb.test(timeout_time=1, timeout_unit="ms")
@cocotb.parametrize(name=["axi32", "axi512", "wishbone32", "wishbone64"])
async def order_and_errors_survive_the_bus(dut, name):
    def port(suffix):
        return getattr(dut, f"{name}_memory_{suffix}")

    random, size = Random(name), len(port("request_mask"))
    port("request_valid").value = 0
    await reset(dut)
    kind = AxiMemory if name.startswith("axi") else WishboneMemory
    target = kind(dut, f"{name}_bus", random, lambda address: address >= BAD)
    if kind is AxiMemory:
        cocotb.start_soon(watch_axi(dut, name))
    expected, answers, refused, reported = bytearray(SIZE), deque(), [], []
    source, offered, remaining = requests(random, size), None, 500

    while remaining or answers or port("writes_pending").value:
        if offered is None and remaining and random.random() < 0.9:
            offered = next(source)
            for field, value in zip(("write", "address", "data", "mask", "io"), offered, strict=True):
                port(f"request_{field}").value = value
        port("request_valid").value = offered is not None
        port("response_ready").value = ready = random.random() < 0.7
        await RisingEdge(dut.clk)
        if port("write_error").value:
            reported.append(int(port("write_error_address").value))
        if ready and port("response_valid").value:
            assert answers.popleft() == (
                None if port("response_error").value else int(port("response_data").value)
            )
        if offered and port("request_ready").value:
            (write, address, data, mask, _), offered, remaining = offered, None, remaining - 1
            at = address - BASE
            if not write:
                answers.append(int.from_bytes(expected[at : at + size], "little") if address < BAD else None)
            elif address >= BAD:
                refused.append(address)
            else:
                for index in (index for index in range(size) if mask >> index & 1):
                    expected[at + index] = data >> 8 * index & 0xFF
            if not remaining:
                port("request_valid").value = 0
                await FallingEdge(dut.clk)

    assert target.memory.read(BASE, SIZE) == expected
    assert reported[0] == refused[0] and set(reported) <= set(refused)
    assert target.bursts > 10
