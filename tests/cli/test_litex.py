"""What `vortex-hdl litex` refuses before it needs LiteX."""

import subprocess
import sys

import pytest

from vortex_hdl.cli import main


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["ulx3s"], "invalid choice: 'ulx3s'"),
        (["ecpix-5", "--ip", "board.local"], "expected an address such as"),
        (["ecpix-5", "--ip", "127.0.0.1"], "no board on a network can have"),
        (["ecpix-5", "--uart", "0"], "--uart must be from 9600"),
        (["ecpix-5", "--uart", "115200", "--ip", "192.0.2.1"], "not allowed with"),
        (["ecpix-5", "--seed", "-1"], "--seed must be from 0"),
    ],
)
def test_a_bad_option_gives_one_line_and_writes_nothing(capfd, tmp_path, words, message):
    assert main(["litex", *words, "-o", str(tmp_path / "out")]) == 2
    (line,) = capfd.readouterr().err.splitlines()
    assert message in line and not any(tmp_path.iterdir())


def test_without_litex_the_command_names_the_extra(tmp_path):
    program = "import sys; sys.modules['litex'] = None; from vortex_hdl.cli import script; script()"
    command = [sys.executable, "-c", program, "litex", "ecpix-5", "-o", tmp_path / "out"]
    done = subprocess.run(command, capture_output=True, text=True)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2 and "pip install '.[litex]'" in line
