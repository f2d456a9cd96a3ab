"""Runs OpenCL kernels on a Device: for the OpenCL driver, and through `arrays` for `Device.launch`."""

from . import limits
from .launcher import Launcher
from .limits import LaunchError

__all__ = ["LaunchError", "Launcher", "limits"]
