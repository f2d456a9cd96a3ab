"""Loads a bitstream into a board with openFPGALoader."""

import os
import shutil
import subprocess
from pathlib import Path

from ..errors import InputError, ToolError
from ..tools.progress import progress
from .board import Board

SETTING = "VORTEX_HDL_OPENFPGALOADER"
_TIMEOUT_SECONDS = 600


def find_loader() -> str | None:
    return shutil.which("openFPGALoader", path=os.environ.get(SETTING) or None)


def programmer(board: Board) -> list[str]:
    """The command, which is looked for before the build so that its absence wastes no time."""
    if not board.programmer:
        raise InputError("The board's file gives no `programmer`, the options that openFPGALoader needs")
    if not (program := find_loader()):
        directory = os.environ.get(SETTING)
        raise ToolError(
            f"--program needs openFPGALoader, which is not {f'in {directory}' if directory else 'on PATH'}. "
            f"Install the package openfpgaloader with apt or brew, or set {SETTING} to its directory."
        )
    return [program, *board.programmer]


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
        raise ToolError("\n".join([f"openFPGALoader failed with status {done.returncode}:", *reasons, kept]))
