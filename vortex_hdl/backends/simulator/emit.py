"""A program that writes the simulators' Verilog. Its arguments are the configuration as JSON, and a file."""

import json
import sys
from pathlib import Path

from ...config import Config
from ...rtl.gpu import Gpu
from ...rtl.lib.ram import RamStyle
from ...rtl.verilog import to_verilog

if __name__ == "__main__":
    gpu = Gpu(Config(**json.loads(sys.argv[1])), probes=True)
    Path(sys.argv[2]).write_text(to_verilog(gpu, "vortex", RamStyle(packed=True)))
