import pytest

from vortex_hdl.backends.board.link import TIMEOUT_SETTING


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    monkeypatch.setenv(TIMEOUT_SETTING, "120")
