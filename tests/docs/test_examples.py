"""Runs the commands and programs of every page as a reader would."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.docs.manual import BUILT, PAGES, Cost, blocks, commands
from tests.host.support import compile_host, exports
from tests.support import ROOT, TINY
from vortex_hdl import Config, Device
from vortex_hdl.runtime import backend_choice

#: What the pages take a reader to have, and what stands in for it.
READERS_FILES = {
    "kernel.c": "examples/vecadd.c",
    "kernel.cpp": "examples/vortex/vecadd/kernel.cpp",
    "main.cpp": "examples/vortex/vecadd/main.cpp",
    "common.h": "examples/vortex/vecadd/common.h",
    "../host.h": "examples/vortex/host.h",
    "old.c": "tests/firmware/programs/nested_if.c",
    "harness.h": "tests/firmware/programs/harness.h",
    "input.bin": "LICENSE",
    "my_pyopencl_script.py": "tests/docs/pyopencl_script.py",
}


def each(found):
    return pytest.mark.parametrize("block", found, ids=[block.place for block in found])


@pytest.fixture(autouse=True)
def directory(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "work" / "examples")
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    for name, original in READERS_FILES.items():
        shutil.copy(ROOT / original, name)
    Path("helper.S").write_text("helper: ret\n")


def run_commands(block, most):
    script = "\n".join(line for line, cost in commands(block) if cost <= most)
    if "saxpy" in script and "saxpy.c" not in script:
        compile_host(Path("examples/host/saxpy.c"), "saxpy", "OpenCL", exports(TINY))
    # A failure within `eval "$(...)"` would pass unseen.
    script = re.sub(r'eval "(\$\(.*\))"', r'settings=\1; eval "$settings"', script)
    subprocess.run(["sh", "-exc", script.replace(" && ", "; ")], stdin=subprocess.DEVNULL, check=True)


@each(blocks("sh"))
def test_every_command_is_parsed_and_the_quick_ones_succeed(block):
    for target in re.findall(r"^make ([\w-]+)", block.text, re.MULTILINE):
        assert target.startswith("-") or f"\n{target}:" in (ROOT / "Makefile").read_text()
    for path in re.findall(r"\b(?:tests|examples)/[\w./]+", block.text):
        assert (ROOT / path).exists()
    run_commands(block, Cost.QUICK)


@pytest.mark.soak
@each(blocks("sh"))
def test_the_slow_commands_succeed(block):
    run_commands(block, Cost.SLOW)


@each(blocks("python"))
def test_python_compiles_and_runs_if_it_is_a_whole_program(block, monkeypatch):
    def open_backend(name, config, *rest, **options):
        name = name if (config or Config()) in BUILT else "model"
        return backend_choice.open_backend(name, config, *rest, **options)

    monkeypatch.setattr("vortex_hdl.runtime.device.open_backend", open_backend)
    code = compile(block.text, block.place, "exec")
    # LiteX is an extra, and `tests/litex` runs what needs it.
    if re.search(r"^(import|from) ", block.text, re.MULTILINE) and "vortex_hdl.litex" not in block.text:
        exec(code, {})


@each([block for block in blocks("c", "asm") if re.search(r"^(int main|_start:)", block.text, re.MULTILINE)])
def test_a_whole_device_program_runs_to_its_end(block):
    source = Path("example.S" if "_start:" in block.text else "example.c")
    source.write_text(block.text)
    with Device(TINY, max_cycles=1_000_000) as device:
        device.load(source)
        assert device.run().warnings == ()


@pytest.mark.parametrize("page", [*PAGES, ROOT / "docs/tutorial.md"], ids=lambda page: page.name)
def test_every_link_within_the_project_leads_somewhere(page):
    prose = re.sub(r"(?ms)^```.*?^```", "", page.read_text())
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
            assert anchor in slugs, f"{path}#{anchor}"
