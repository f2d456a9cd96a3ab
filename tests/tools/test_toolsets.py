import pytest
import rattler

from vortex_hdl import ToolError
from vortex_hdl.tools.toolsets import LLVM, Toolset

WIDGET = Toolset("widget", "1.0", ("widget ==1.0",), ("widget",))


@pytest.fixture
def own_widget(tmp_path, monkeypatch):
    (tmp_path / "widget").write_text(
        '#!/bin/sh\necho "Widget 7"\n[ "$1" = --version ] || { echo jammed >&2; exit 3; }\n'
    )
    (tmp_path / "widget").chmod(0o755)
    monkeypatch.setenv("VORTEX_HDL_WIDGET", str(tmp_path))
    return tmp_path


def test_the_compiler_is_the_version_that_is_pinned():
    assert LLVM.found_version() in LLVM.run("clang", ["--version"]).stdout


def test_a_setting_names_other_tools(own_widget):
    assert (WIDGET.is_available(), WIDGET.directory(), WIDGET.found_version()) == (
        True,
        own_widget,
        "Widget 7",
    )


def test_an_llvm_of_another_version_is_refused(tmp_path, monkeypatch):
    for name in LLVM.programs:
        (tmp_path / name).write_text('#!/bin/sh\necho "Debian clang version 14.0.6"\n')
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("VORTEX_HDL_LLVM", str(tmp_path))
    with pytest.raises(ToolError, match=r"clang version 14\.0\.6; only version 22 is supported"):
        LLVM.run("clang", [])


def test_a_tool_that_fails_gives_its_last_words(own_widget):
    with pytest.raises(ToolError, match=r"widget failed with status 3:\nWidget 7\njammed"):
        WIDGET.run("widget", [])
    assert WIDGET.run("widget", [], check=False).returncode == 3


def test_a_setting_that_names_the_wrong_place_says_what_is_lacking(own_widget):
    (own_widget / "widget").unlink()
    with pytest.raises(ToolError, match=r"VORTEX_HDL_WIDGET names .*, which lacks widget"):
        WIDGET.directory()


def test_without_a_network_the_message_says_how_to_supply_the_tool(tmp_path, monkeypatch):
    async def offline(*_, **__):
        raise RuntimeError("no route")

    monkeypatch.setenv("VORTEX_HDL_HOME", str(tmp_path))
    monkeypatch.setattr(rattler, "solve", offline)
    with pytest.raises(
        ToolError, match=r"widget 1.0 is missing.*no route\n.*VORTEX_HDL_WIDGET.*vortex-hdl setup"
    ):
        WIDGET.directory()
    assert not WIDGET.is_available()


def test_gcc_is_told_of_a_cache_whose_path_has_spaces(tmp_path, monkeypatch):
    async def solve(*_, **__):
        return []

    async def install(_, prefix, **__):
        for name, text in ("bin/widget", ""), ("lib/gcc/target/1/specs", f"-rpath {prefix}/lib"):
            (prefix / name).parent.mkdir(parents=True)
            (prefix / name).write_text(text)

    monkeypatch.setenv("VORTEX_HDL_HOME", str(tmp_path / "my cache"))
    monkeypatch.setattr(rattler, "solve", solve)
    monkeypatch.setattr(rattler, "install", install)
    specs = (WIDGET.directory().parent / "lib/gcc/target/1/specs").read_text()
    assert specs.startswith(f"-rpath {tmp_path}/my\\ cache/")
