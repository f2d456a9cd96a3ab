"""pyopencl's own tests, from its source package. `make test-conformance` runs them, on the model."""

import os
import re
import shutil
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
#: Sizes that are meant for a real GPU: a file, a pattern, and what replaces it.
SHORTENINGS = [
    # Each Bessel function gets 1,000 points of its range, not up to a million.
    ("test_clmath.py", rb"(logspace\(.*, | n = )10\*\*[56]", rb"\g<1>10**3"),
    # Scans and sorts of 2^20 - 2^18 elements or more get a 32nd of them.
    ("test_algorithm.py", rb"(?m)^    (2 \*\* 2[03]( - 2 \*\* 18)?)", rb"    (\1) // 32"),
]

pytestmark = pytest.mark.conformance


def unpack(directory):
    options = ["--quiet", "--no-deps", "--no-binary=pyopencl", f"--dest={directory}"]
    subprocess.run(
        [sys.executable, "-m", "pip", "download", *options, RELEASE.replace("-", "==")], check=True
    )
    with tarfile.open(directory / f"{RELEASE}.tar.gz") as archive:
        tests = [member for member in archive if member.name.startswith(f"{RELEASE}/test/")]
        archive.extractall(directory, tests, filter="data")


def shortened_copy(directory):
    tests = shutil.copytree(
        cached("suites", RELEASE, unpack, watch=[]) / RELEASE / "test", directory / "test"
    )
    for name, pattern, replacement in SHORTENINGS:
        text, count = re.subn(pattern, replacement, (tests / name).read_bytes())
        assert count, f"pyopencl's {name} has changed"
        (tests / name).write_bytes(text)
    return tests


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
    tests = shortened_copy(tmp_path)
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
