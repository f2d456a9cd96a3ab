"""The package as users install it, used from outside the checkout."""

import os
import subprocess
import sys

import pytest

from tests.runtime.samples import PROGRAMS, SQUARES_LINES
from tests.support import ROOT


def shell(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(params=["wheel", "git"])
def requirement(request, tmp_path):
    if request.param == "git":
        if not (ROOT / ".git").exists():
            pytest.skip("This is no git checkout")
        return f"git+{ROOT.as_uri()}"
    shell(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path / "dist", ROOT)
    [wheel] = (tmp_path / "dist").iterdir()
    return wheel


def check_commands(command, site, **options):
    assert str(site) in shell(command, "doctor", **options).splitlines()[0]
    output = shell(command, "run", PROGRAMS / "squares.c", "--preset", "tiny", **options)
    assert sorted(output.splitlines()) == SQUARES_LINES
    assert " ok\n" in shell(command, "bench", "idiv", "--preset", "tiny", "--memory-latency", "20", **options)
    shell(command, "generate", "--preset", "tiny", "--warps", "1", "--threads", "1", "-o", "gpu.v", **options)
    assert "module vortex(" in (options["cwd"] / "gpu.v").read_text()


def test_the_installed_package_carries_all_that_it_needs(requirement, tmp_path):
    site = tmp_path / "site"
    shell(sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile", "--target", site, requirement)
    assert {path.name.partition("-")[0] for path in site.iterdir()} == {"bin", "vortex_hdl"}
    check_commands(
        site / "bin" / "vortex-hdl", site, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)}
    )


@pytest.mark.soak
def test_a_new_environment_gets_every_dependency(requirement, tmp_path):
    environment = tmp_path / "environment"
    shell(sys.executable, "-m", "venv", environment)
    shell(environment / "bin" / "pip", "install", requirement)
    check_commands(environment / "bin" / "vortex-hdl", environment, cwd=tmp_path)
