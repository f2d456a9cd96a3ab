import os
import select
import sys

import pytest

from vortex_hdl import ToolError
from vortex_hdl.tools import jobs


def test_a_job_that_fails_ends_the_others_and_their_children(tmp_path, monkeypatch):
    monkeypatch.setattr(jobs, "job_count", lambda: 2)
    os.mkfifo(tmp_path / "held")
    held = os.open(tmp_path / "held", os.O_RDONLY | os.O_NONBLOCK)
    lingers = ["sh", "-c", "(touch started; sleep 600) > held & wait"]
    fails = ["sh", "-c", "until [ -e started ]; do sleep 0.05; done; echo why; exit 3"]
    with pytest.raises(ToolError, match="sh failed with status 3:\nwhy"):
        jobs.run_jobs([lingers, fails], cwd=tmp_path, environment=os.environ)
    # The pipe ends when the last process that holds it does.
    assert select.select([held], [], [], 10)[0] and os.read(held, 1) == b""
    os.close(held)


def test_long_output_is_cut_in_the_middle(tmp_path):
    command = [sys.executable, "-c", "print(*range(100), sep='\\n'); exit(1)"]
    with pytest.raises(ToolError, match=r":\n0\n(.*\n){19}\.\.\.\n80\n(.*\n){18}99$"):
        jobs.run_jobs([command], cwd=tmp_path, environment=os.environ)
