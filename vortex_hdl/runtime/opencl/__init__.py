"""Runs OpenCL kernels on a Device: for `Device.launch`, and for the OpenCL driver."""

from . import limits
from .arrays import launch
from .launcher import Launcher
from .limits import LaunchError

__all__ = ["LaunchError", "Launcher", "launch", "limits"]
