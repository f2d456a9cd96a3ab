import pytest

from tests.litex.simulation.running import SimulatedSoc, built, unharmed
from vortex_hdl.backends.board.link import TIMEOUT_SETTING


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    monkeypatch.setenv(TIMEOUT_SETTING, "60")


@pytest.fixture(scope="module")
def running_soc():
    with SimulatedSoc(built("ddr3")) as soc:
        soc.await_bios()
        yield soc


@pytest.fixture
def soc(running_soc):
    """VexRiscv, at its BIOS's prompt, with DDR3 and a GPU."""
    yield running_soc
    running_soc.to_board = running_soc.to_host = unharmed
