"""The SoC's own CPU launches kernels, with the manual's example as its firmware."""

import os
import re
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import pytest

from tests.litex.kernels import counts_once
from tests.litex.simulation.running import built
from tests.support import ROOT
from vortex_hdl import Device, ToolError
from vortex_hdl.backends.interface import Launch
from vortex_hdl.isa.control import Cause, Command, Register, Status

pytestmark = pytest.mark.litex

#: Instructions: `j .`, and a load from 0x20000000, where the SoC has no RAM, that is then used.
ENDLESS = [0x0000_006F]
WILD = [0x2000_0537, 0x0005_2583, 0x00B5_85B3, *ENDLESS]


@pytest.fixture(scope="module")
def firmware(tmp_path_factory):
    directory = shutil.copytree(ROOT / "examples/litex", tmp_path_factory.mktemp("firmware") / "litex")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(
        ["make", f"SOC={built('ddr3')}"], cwd=directory, env=os.environ | {"PATH": path}, check=True
    )
    image = (directory / "firmware.bin").read_bytes()
    return [word for (word,) in struct.iter_unpack("<I", image + bytes(-len(image) % 4))]


def flush(soc):
    soc.type("flush_l2_cache")
    soc.console_until("> ")


def start(soc, program):
    """As the CPU would."""
    address, registers = soc.base("main_ram") + 0x10_0000, soc.base("vortex")
    soc.write(address, program)
    flush(soc)
    soc.write(registers + Register.START_ADDRESS, [address])
    soc.write(registers + Register.COMMAND, [Command.START])


def await_end(soc):
    assert any(not soc.read(soc.base("vortex") + Register.STATUS)[0] & Status.BUSY for _ in range(1000))


def test_the_cpu_takes_the_gpu_from_a_host_and_checks_a_kernel_after_its_interrupt(firmware, soc):
    soc.write(soc.base("main_ram"), firmware)
    with Device(backend="board", port=soc.ports["udp"]) as device:
        assert counts_once(device, 64)
        soc.type(f"boot {soc.base('main_ram'):#x}")
        printed = soc.console_until("return to the BIOS")
        with pytest.raises(ToolError, match="was reset or taken over"):
            counts_once(device, 64)
    assert re.findall(r"(\d+) of 16 sums right", printed) == ["16", "16"], printed
    with Device(backend="board", port=soc.ports["udp"]) as device:
        assert counts_once(device, 64)
    soc.reset()
    soc.await_bios()


def test_a_host_cannot_take_the_gpu_from_the_cpus_run(soc):
    start(soc, ENDLESS)
    with pytest.raises(ToolError, match="in a run that the SoC's CPU started"):
        Device(backend="board", port=soc.ports["udp"])
    assert soc.read(soc.base("vortex") + Register.STATUS)[0] & Status.BUSY
    soc.write(soc.base("vortex") + Register.COMMAND, [Command.STOP])
    await_end(soc)


def test_the_cpu_stops_a_hosts_run(soc, tmp_path):
    (tmp_path / "endless.S").write_text(".globl _start\n_start: sb a0, 0x40(zero)\n j _start\n")
    with Device(backend="board", port=soc.ports["udp"]) as device:
        device.load(tmp_path / "endless.S")
        device.backend.start(Launch())
        assert not device.backend.advance(100).finished
        assert not soc.read(soc.base("vortex") + Register.STATUS)[0] & Status.BUSY
        with pytest.raises(ToolError, match="was reset or taken over"):
            device.backend.advance(100)


def test_an_address_outside_the_ram_is_a_bus_error(soc):
    start(soc, WILD)
    await_end(soc)
    assert soc.read(soc.base("vortex") + Register.CAUSE) == [Cause.BUS_ERROR]
    assert soc.read(soc.base("vortex") + Register.CAUSE_VALUE) == [0x2000_0000]


def test_the_hosts_share_is_not_the_cpus(soc):
    ram, share = (soc.map["memories"][name] for name in ("main_ram", "vortex_host"))
    assert (ram["base"] + ram["size"], share["size"]) == (share["base"], 1 << 19)
    assert ram["size"] + share["size"] == 128 << 20
    marks = [0x600D_0000 + index for index in range(64)]
    soc.write(share["base"] - 4 * len(marks), marks)
    with Device(backend="board", port=soc.ports["udp"]) as device:
        flush(soc)
        device.write(0x1_0000, b"host")
    flush(soc)
    assert soc.read(share["base"] - 4 * len(marks), len(marks) + 1) == [*marks, *struct.unpack("<I", b"host")]
