"""The fixture `run` gives test_NAME.py the cases of NAME.S."""

import pytest

from tests.programs.assembly.cases import Cases


@pytest.fixture(params=["model", "verilator"], ids=["model", "rtl"])
def run(request):
    cases = Cases(request.param, request.path.with_name(request.path.stem.removeprefix("test_") + ".S"))
    yield cases
    cases.close()
