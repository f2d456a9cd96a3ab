"""The files that describe a DRAM."""

from dataclasses import replace
from pathlib import Path

import pytest

from vortex_hdl import InputError
from vortex_hdl.backends.dram import part
from vortex_hdl.backends.dram.part import find_dram

DDR4 = Path(part.__file__).with_name("ddr4-2400.toml").read_text()


def described(tmp_path, text):
    (path := tmp_path / "mine.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return find_dram(path)


@pytest.mark.parametrize(
    ("name", "gigabytes"), [("sdram", 0.13), ("ddr3-1600", 12.8), ("ddr4-2400", 19.2), ("hbm2", 256)]
)
def test_a_preset_has_its_standards_bandwidth(name, gigabytes):
    dram = find_dram(name)
    assert dram.peak_bandwidth * dram.gpu_mhz / 1000 == pytest.approx(gigabytes)


def test_a_file_changes_a_preset_or_stands_alone(tmp_path):
    changed = described(tmp_path, '\ufeffpreset = "hbm2"\r\nchannels = 2\r\ngpu_mhz = 1400.5\r\n')
    assert changed == replace(find_dram("hbm2"), channels=2, gpu_mhz=1400.5)
    assert described(tmp_path, DDR4.replace("gpu_mhz = 1000", "")) == find_dram("ddr4-2400")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("channels = 3", "channels must be a power of two from 1 to 32, not 3"),
        ("t_rcd = -1", "t_rcd must be a whole number"),
        ("t_rcd = 13.75", "t_rcd must be a whole number"),
        ("cl = true", "cl must be"),
        ('cl = "17"', "cl must be"),
        ("gpu_mhz = nan", "gpu_mhz must be a number"),
        ("gpu_mhz = 1", "gpu_mhz and memory_mhz must be within 100 times"),
        ("t_refi = 500", "t_refi must be at least"),
        ("tRCD = 17", "Unknown memory key 'tRCD'; did you mean 't_rcd'?"),
        ("[timing]\ncl = 17", "'timing'; keys stand at the top level"),
        ('scheduler = ["fifo"]', "scheduler must be one of"),
        ('address_mapping = ["column", 1]', "address_mapping must list each"),
        ("cl = ", "line 2"),
    ],
)
def test_a_bad_file_is_refused_by_its_key(tmp_path, line, message):
    with pytest.raises(InputError, match=r"mine\.toml") as caught:
        described(tmp_path, f'preset = "ddr4-2400"\n{line}\n')
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('preset = "ddr5"', "preset must be one of"),
        (DDR4.replace("t_faw = 26", ""), "Missing t_faw"),
        (DDR4.encode("utf-16"), "not UTF-8"),
    ],
    ids=["preset", "missing", "encoding"],
)
def test_a_file_that_describes_no_dram_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        described(tmp_path, text)


@pytest.mark.parametrize("memory", ["ddr5", "", 4, None])
def test_an_unknown_name_gets_the_list(memory):
    with pytest.raises(InputError, match="fixed, sdram, ddr3-1600, ddr4-2400, hbm2 or a TOML file"):
        find_dram(memory)
