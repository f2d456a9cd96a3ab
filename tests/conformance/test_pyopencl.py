"""pyopencl's own tests, from its source package. `make test-conformance` runs them, on the model."""

import os
import re
import subprocess
import sys
import tarfile
from importlib.metadata import version
from xml.etree import ElementTree

import pytest

from tests.conformance.expected import surprises
from tests.host.support import exports
from tests.support import DEFAULT
from vortex_hdl.tools.cache import cached

RELEASE = f"pyopencl-{version('pyopencl')}"
FILES = ["algorithm", "array", "arrays_in_structs", "clmath", "clrandom", "enqueue_copy", "wrapper"]

pytestmark = pytest.mark.conformance


def unpack(directory):
    options = ["--quiet", "--no-deps", "--no-binary=pyopencl", f"--dest={directory}"]
    subprocess.run(
        [sys.executable, "-m", "pip", "download", *options, RELEASE.replace("-", "==")], check=True
    )
    with tarfile.open(directory / f"{RELEASE}.tar.gz") as archive:
        tests = [member for member in archive if member.name.startswith(f"{RELEASE}/test/")]
        archive.extractall(directory, tests, filter="data")


def results_in(report):
    """By name, without the parameter that names the device."""
    results = {}
    for case in ElementTree.parse(report).iter("testcase"):
        name = re.sub(r"<context factory for .*>>-?", "", case.attrib["name"]).removesuffix("[]")
        outcomes = [each.tag for each in case if each.tag in ("failure", "error", "skipped")]
        results[f"{case.attrib['classname']}::{name}"] = outcomes[0] if outcomes else "pass"
    return results


@pytest.mark.parametrize("name", FILES)
def test_only_the_listed_tests_fail(tmp_path, name):
    tests = cached("suites", RELEASE, unpack, watch=[]) / RELEASE / "test"
    report = tmp_path / "report.xml"
    variables = exports(DEFAULT, "--backend=model") | {"XDG_CACHE_HOME": str(tmp_path)}
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-p",
        "no:cacheprovider",
        f"--junitxml={report}",
        f"test_{name}.py",
    ]
    run = subprocess.run(command, cwd=tests, env=os.environ | variables)
    assert run.returncode in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)
    assert not surprises("pyopencl", results_in(report))
