import functools

import pytest

from tests.host.cuda.building import PROGRAMS, nvcc


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Gives the program that a source in `programs` makes."""
    directory = tmp_path_factory.mktemp("cuda")

    @functools.cache
    def build(name):
        done = nvcc(PROGRAMS / name, "-o", directory / f"{name}.out")
        assert done.returncode == 0, done.stderr
        return directory / f"{name}.out"

    return build
