import asyncio
import io
import json
import os
import tarfile

import pytest
from rattler.index import index_fs

from vortex_hdl import ToolError
from vortex_hdl.tools.mirrors import conda_forge
from vortex_hdl.tools.toolsets import Toolset


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("CONDA", "MAMBA", "XDG_CONFIG"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("VORTEX_HDL_HOME", str(tmp_path / "cache"))


@pytest.mark.parametrize(
    "text",
    [
        "channel_alias: file:///mirror/",
        "\ufeff# mine\r\ncustom_channels:\r\n  conda-forge: file:///mirror\r\nchannel_alias: file:///other",
        "channels: [defaults, 'file:///mirror/conda-forge']",
        "mirrored_channels:\n  conda-forge:\n    - file:///${PLACE}/conda-forge",
    ],
)
def test_each_way_to_name_a_mirror_is_honoured(tmp_path, monkeypatch, text):
    monkeypatch.setenv("PLACE", "mirror")
    (tmp_path / ".condarc").write_text(text)
    assert conda_forge() == "file:///mirror/conda-forge"


def test_a_variable_overrides_the_files_and_a_named_file_the_usual_one(tmp_path, monkeypatch):
    (tmp_path / ".condarc").write_text("channel_alias: file:///usual")
    (tmp_path / "named").write_text("channel_alias: file:///named")
    monkeypatch.setenv("CONDARC", str(tmp_path / "named"))
    assert conda_forge() == "file:///named/conda-forge"
    monkeypatch.setenv("CONDA_CHANNEL_ALIAS", "file:///variable")
    assert conda_forge() == "file:///variable/conda-forge"


def test_damaged_settings_are_named(tmp_path):
    (tmp_path / ".condarc").write_text("channels: [")
    with pytest.raises(ToolError, match=r"\.condarc.*line 1"):
        conda_forge()


def test_a_tool_is_installed_from_the_mirror(tmp_path):
    channel = tmp_path / "mirror" / "conda-forge"
    (channel / "noarch").mkdir(parents=True)
    index = {"name": "widget", "version": "1.0", "build": "0", "build_number": 0, "subdir": "noarch"}
    files = {"info/index.json": json.dumps(index), "info/files": "bin/widget\n", "bin/widget": "mirrored"}
    with tarfile.open(channel / "noarch" / "widget-1.0-0.tar.bz2", "w:bz2") as package:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            package.addfile(member, io.BytesIO(text.encode()))
    asyncio.run(index_fs(channel))
    (tmp_path / ".condarc").write_text(f"channel_alias: {channel.parent.as_uri()}")
    tools = Toolset("widget", "1.0", ("widget ==1.0",), ("widget",))
    assert (tools.directory() / "widget").read_text() == "mirrored"
