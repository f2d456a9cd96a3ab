"""The program that these tests record, and a browser to look at its page."""

import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support import VORTEX
from vortex_hdl import Device

HERE = Path(__file__).parent
PATTERNS = HERE / "patterns.S"
#: Both warps' rounds of the loop.
ROUNDS = 20


def record(*defines, **options):
    """The result of patterns.S, and the addresses of its labels."""
    with Device(VORTEX, **options) as device:
        program = device.load(PATTERNS, defines=defines)
        return device.run(), program.symbols


def browse(page, scratch):
    """What visitor.js reports of a page that it has used."""
    browser = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if browser is None:
        pytest.skip("Chromium is not installed")
    # The page's policy admits only its own script, so the visitor works from a frame around it.
    (scratch / "page.html").write_bytes(Path(page).read_bytes())
    for name in "visitor.html", "visitor.js":
        shutil.copy(HERE / name, scratch)
    command = [
        browser, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
        "--disable-background-networking", "--disable-component-update", "--allow-file-access-from-files",
        f"--user-data-dir={scratch / 'browser'}", "--virtual-time-budget=600000", "--dump-dom",
        *["--no-sandbox"] * (os.geteuid() == 0), (scratch / "visitor.html").as_uri(),
    ]  # fmt: skip
    output = subprocess.run(command, capture_output=True, text=True, timeout=600, check=True).stdout
    return json.loads(html.unescape(re.search(r"<pre>(.*)</pre>", output, re.DOTALL)[1]))
