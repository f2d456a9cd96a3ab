"""Following nextpnr's router, by lines of the form that it writes."""

import sys

import pytest

from vortex_hdl import ToolError
from vortex_hdl.fpga.forecast import Status
from vortex_hdl.fpga.steps import run_step
from vortex_hdl.fpga.stock import Watchdog

LINE = "Info: {:10} |    55859     245140 |  345   655 | {:9}|       2.69     533.75|"


def test_the_status_has_the_connections_that_are_left():
    status = Status()
    status.read(LINE.format(301_000, 137_767))
    assert str(status) == "routing, 137767 connections are left"


def test_a_router_that_gains_between_setbacks_goes_on_until_it_stops_gaining():
    watchdog = Watchdog()
    for thousands in range(1000):
        watchdog(LINE.format(1000 * thousands, 5000 - thousands if thousands % 90 == 0 else 6000))
    with pytest.raises(ToolError, match="4,010 connections find no way"):
        watchdog(LINE.format(1_090_000, 4010))


def test_a_router_that_gets_no_further_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setenv("VORTEX_HDL_HOME", str(tmp_path))
    monkeypatch.setattr("vortex_hdl.fpga.steps._POLL_SECONDS", 0.05)
    output = "\n".join(LINE.format(1000 * thousands, 700) for thousands in range(200))
    tool = f"import time; print({output!r}, flush=True); time.sleep(60)"
    with pytest.raises(ToolError, match="700 connections find no way"):
        run_step(
            "Routing",
            lambda: [sys.executable, "-c", tool],
            identity=[],
            inputs={},
            log=None,
            watch=Watchdog(),
        )
