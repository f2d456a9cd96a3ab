"""Loads a bitstream into a board with openFPGALoader."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError, ToolError
from ..tools.progress import progress

SETTING = "VORTEX_HDL_OPENFPGALOADER"
_TIMEOUT_SECONDS = 600


def find_loader() -> str | None:
    return shutil.which("openFPGALoader", path=os.environ.get(SETTING) or None)


def programmer(options: Sequence[str]) -> list[str]:
    """The command, which is looked for before the build so that its absence wastes no time."""
    if not options:
        raise InputError("The board's file gives no `programmer`, the options that openFPGALoader needs")
    if not (program := find_loader()):
        directory = os.environ.get(SETTING)
        raise ToolError(
            f"--program needs openFPGALoader, which is not {f'in {directory}' if directory else 'on PATH'}. "
            f"Install the package openfpgaloader with apt or brew, or set {SETTING} to its directory."
        )
    return [program, *options]


def program(command: list[str], bitstream: Path) -> None:
    kept = f"The bitstream is {bitstream}."
    try:
        with progress("Programming the board with openFPGALoader"):
            done = subprocess.run(
                [*command, bitstream.absolute()], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT, text=True, errors="replace", timeout=_TIMEOUT_SECONDS,
            )  # fmt: skip
    except subprocess.TimeoutExpired:
        raise ToolError(f"openFPGALoader had not finished after {_TIMEOUT_SECONDS} seconds. {kept}") from None
    if done.returncode:
        reasons = done.stdout.splitlines()[-10:]
        failed = f"openFPGALoader failed with status {done.returncode}:"
        raise ToolError("\n".join([failed, *reasons, *_remedies(command, done.stdout), kept]))


def _remedies(command: list[str], output: str) -> list[str]:
    remedies = []
    if re.search(r"unable to open|permission|access denied|no device|not found|open.* fail", output, re.I):
        remedies.append(
            "If the board is plugged in, you may lack the right to open it. On Linux, copy openFPGALoader's "
            "99-openfpgaloader.rules to /etc/udev/rules.d, join the group plugdev, and plug it in again."
        )
    if "0x602b" in command:
        remedies.append(
            "The iCESugar-Pro needs a udev rule for 1d50:602b, and openFPGALoader 1.1.0 is reported to "
            "fail on it. Use 1.0.0, or copy the bitstream onto the board's iCELink drive."
        )
    return remedies
