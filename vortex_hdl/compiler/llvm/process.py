"""Runs a function that uses libLLVM in a process of its own.

The library needs a newer C++ run-time than the one that numpy may have loaded, its options are global, and
it ends the process on input that it cannot handle. Starting Python takes longer than lowering a small kernel,
so a helper stays until this process ends, with the library loaded, and forks for each call.
"""

import atexit
import gc
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import traceback
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from io import BufferedReader
from pathlib import Path
from typing import IO, Any, NoReturn, ParamSpec, TypeVar, cast

from ...errors import CompileError, ToolError, VortexError
from ...files import PACKAGE
from ...tools.toolsets import LLVM
from .api import library

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


class _Helper:
    def __init__(self) -> None:
        start = f"import sys; sys.path[:0] = sys.argv[1:]; from {__name__} import serve; serve()"
        command = [sys.executable, "-P", "-c", start, PACKAGE.parent, *filter(None, sys.path)]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, request: bytes) -> tuple[int, bytes, bytes]:
        """The call's exit status, its pickled result, and what it printed."""
        assert self._process.stdin and self._process.stdout
        try:
            self._process.stdin.write(request)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise ToolError(f"The compiler's process ended with status {self._process.wait()}") from None

    def close(self) -> None:
        with suppress(OSError), self._process:
            self._process.terminate()


#: By LLVM's directory. A call takes its helper out, so that each thread has one to itself.
_idle: defaultdict[Path, list[_Helper]] = defaultdict(list)
os.register_at_fork(after_in_child=_idle.clear)


@atexit.register
def _close_helpers() -> None:
    for helpers in _idle.values():
        for helper in helpers:
            helper.close()


def _take(helpers: list[_Helper]) -> _Helper:
    with suppress(IndexError):
        while not (helper := helpers.pop()).is_alive:
            helper.close()
        return helper
    return _Helper()


def run_with_llvm(
    function: Callable[_Parameters, _Result], *arguments: _Parameters.args, **options: _Parameters.kwargs
) -> _Result:
    """The arguments, and the result or the VortexError, travel pickled. Paths must be absolute."""
    request = pickle.dumps((dict(os.environ), function, arguments, options))
    helpers = _idle[LLVM.directory()]
    helper = _take(helpers)
    try:
        status, answer, printed = helper.ask(request)
    except BaseException:
        helper.close()
        raise
    helpers.append(helper)
    if status:
        reason = printed.decode(errors="replace").partition("PLEASE submit")[0].strip()
        raise CompileError(f"error: LLVM ended with status {status} on this program\n{reason}\n")
    result = pickle.loads(answer)
    if isinstance(result, VortexError):
        raise result
    return result


#: Cached functions, which the helper calls before it forks so that no call has to work their results out.
preparations: list[Callable[[], object]] = []


def serve() -> None:
    """The helper. It lasts through a Ctrl-C that is meant for an idle caller."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with suppress(ToolError):  # The call meets this again, and reports it.
        library()
    requests = cast(BufferedReader, sys.stdin.buffer)
    while requests.peek(1):
        request = pickle.load(requests)
        while preparations:
            preparations.pop()()
        # A collection would write to every object, and so copy its page.
        gc.freeze()
        with tempfile.TemporaryFile() as answer, tempfile.TemporaryFile() as printed:
            if not (child := os.fork()):
                _call(answer, printed, *request)
            try:
                status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            except SystemExit:
                os.kill(child, signal.SIGKILL)
                raise
            answer.seek(0)
            printed.seek(0)
            pickle.dump((status, answer.read(), printed.read()), sys.stdout.buffer)
        sys.stdout.buffer.flush()


def _call(
    answer: IO[bytes], printed: IO[bytes], variables: dict[str, str], function: Callable[..., Any],
    arguments: tuple[Any, ...], options: dict[str, Any],
) -> NoReturn:  # fmt: skip
    status = 1
    try:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        os.dup2(printed.fileno(), 1)
        os.dup2(printed.fileno(), 2)
        os.environ.clear()
        os.environ.update(variables)
        try:
            result = function(*arguments, **options)
        except VortexError as error:
            result = error
        pickle.dump(result, answer)
        answer.flush()
        status = 0
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(status)
