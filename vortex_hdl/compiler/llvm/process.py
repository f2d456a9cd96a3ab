"""Runs a function that uses libLLVM in a process of its own.

The library needs a newer C++ run-time than the one that numpy may have loaded, its options are global, and
it ends the process on input that it cannot handle.
"""

import pickle
import subprocess
import sys
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from ...errors import CompileError, VortexError
from ...files import PACKAGE
from ...tools.toolsets import LLVM

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def run_with_llvm(
    function: Callable[_Parameters, _Result], *arguments: _Parameters.args, **options: _Parameters.kwargs
) -> _Result:
    """The arguments, and the result or the VortexError, travel pickled."""
    LLVM.directory()  # so that an installation shows its progress
    start = f"import sys; sys.path[:0] = sys.argv[1:]; from {__name__} import serve; serve()"
    command = [sys.executable, "-P", "-c", start, PACKAGE.parent, *filter(None, sys.path)]
    done = subprocess.run(command, input=pickle.dumps((function, arguments, options)), capture_output=True)
    if done.returncode:
        reason = done.stderr.decode(errors="replace").partition("PLEASE submit")[0].strip()
        raise CompileError(f"error: LLVM ended with status {done.returncode} on this program\n{reason}\n")
    result = pickle.loads(done.stdout)
    if isinstance(result, VortexError):
        raise result
    return result


def serve() -> None:
    function, arguments, options = pickle.load(sys.stdin.buffer)
    try:
        result = function(*arguments, **options)
    except VortexError as error:
        result = error
    pickle.dump(result, sys.stdout.buffer)
