"""The cocotb test behind `--backend cocotb`: it serves a Device's requests. A copied testbench needs none."""

import os
import socket
from typing import Any

import cocotb
from gpu_bench import GpuBench
from store_guard import StoreGuard

from vortex_hdl.backends.simulator.protocol import CHANNEL_VARIABLE, Request, Step, Stores, pack, unpack


@cocotb.test()
async def serve(dut: Any) -> None:
    # Blocking on the socket holds simulated time still between requests.
    with socket.socket(fileno=int(os.environ[CHANNEL_VARIABLE])) as channel, channel.makefile("rb") as stream:
        bench, guard = None, StoreGuard(dut)
        while len(header := stream.read(8)) == 8:
            kind, size = unpack(header)
            payload = stream.read(size)
            if kind == Request.QUIT or len(payload) < size:
                return
            if bench is None:
                bench, kind = _set_up(dut, unpack(payload).tolist()), Request.RESET
            reply = await _answer(bench, guard, kind, payload)
            channel.sendall(pack([len(reply)]) + reply)


def _set_up(dut: Any, words: list[int]) -> GpuBench:
    latency, bandwidth, jittered, seed = words[:4]
    dram, holes = words[8 : 8 + words[7]], words[8 + words[7] :]
    return GpuBench(
        dut, memory_latency=latency, memory_bandwidth=bandwidth, jitter_seed=seed if jittered else None,
        unmapped=[range(first, last + 1) for first, last in zip(holes[::2], holes[1::2], strict=True)],
        dram=dram,
    )  # fmt: skip


async def _answer(bench: GpuBench, guard: StoreGuard, kind: int, payload: bytes) -> bytes:
    match Request(kind):
        case Request.READ:
            return bench.memory.read(*unpack(payload))
        case Request.WRITE:
            bench.memory.write(unpack(payload[:4])[0], payload[4:])
        case Request.CONTROL:
            return pack(await _control(bench, unpack(payload).tolist()))
        case Request.RUN:
            return await _run(bench, guard, unpack(payload)[0])
        case Request.GUARD:
            stores, *ends = unpack(payload)
            guard.instruct(stores, ends)
            bench.port.frozen = stores == Stores.NOWHERE
        case Request.KEEP:
            keep, *changed = unpack(payload)
            await bench.keeper.instruct(bool(keep), changed, bench.tick)
        case Request.EVENTS:
            events = await bench.events()
            return pack(half for count in events.values() for half in (count & 0xFFFF_FFFF, count >> 32))
        case _:
            await bench.reset()
    return b""


async def _run(bench: GpuBench, guard: StoreGuard, cycles: int) -> bytes:
    end = bench.cycles + cycles
    while bench.busy and bench.cycles < end and not guard.suspects:
        await bench.tick()
        guard.sample()
    state = bench.busy, bench.cycles & 0xFFFF_FFFF, bench.cycles >> 32
    reply = pack([*state, len(bench.console), len(guard.suspects)])
    reply += b"".join(map(bytes, bench.console)) + pack(guard.suspects)
    bench.console.clear()
    guard.suspects.clear()
    return reply


async def _control(bench: GpuBench, steps: list[int]) -> list[int]:
    values = []
    for step, register, value in zip(steps[::3], steps[1::3], steps[2::3], strict=True):
        if step == Step.READ:
            values.append(await bench.read_register(register))
        elif step == Step.WRITE:
            await bench.write_register(register, value)
        else:
            for _ in range(value):
                await bench.tick()
    return values
