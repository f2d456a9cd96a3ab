import pytest

from tests.host.support import PythonHost, exports
from tests.support import DEFAULT


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    with PythonHost(exports(DEFAULT), tmp_path_factory.mktemp("host")) as host:
        yield host
