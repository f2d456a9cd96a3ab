"""The operations behind the OpenCL driver: building programs, and launching their kernels."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, count
from typing import Any

from ...compiler import opencl as compiler
from ...compiler.hints import Hints
from ...compiler.opencl import spirv
from ...errors import CompileError, ToolError
from ...runtime.launch import LaunchError, limits
from .channel import Failure, Fields
from .description import describe_device, profile_options
from .session import Session, Task


class OpenclService:
    OPERATIONS = (
        "describe",
        "build",
        "compile",
        "link",
        "specializations",
        "translate",
        "load",
        "complete",
        "forget",
        "local_bytes",
        "plan",
        "launch",
    )

    def __init__(self, session: Session) -> None:
        self._session = session
        self._binaries: dict[int, compiler.Binary] = {}
        self._numbers = count(1)
        self._running = False

    def describe(self) -> Fields:
        return describe_device(self._session)

    def build(self, directory: bytes, options: bytes, source: bytes) -> Fields:
        os.chdir(directory)
        return self._keep(lambda: compiler.build(source, self._source_options(options), hints=self._hints))

    def compile(self, directory: bytes, options: bytes, source: bytes, *headers: bytes) -> Fields:
        """`headers` are names and texts in turn. Of two with one name, the first counts."""
        os.chdir(directory)
        texts = {os.fsdecode(name): text for name, text in zip(headers[-2::-2], headers[::-2], strict=True)}
        return self._keep(lambda: compiler.compile_source(source, self._source_options(options), texts))

    def link(self, options: bytes, *numbers: int) -> Fields:
        return self._keep(
            lambda: compiler.link(
                [self._binaries[each] for each in numbers], os.fsdecode(options), hints=self._hints
            )
        )

    def specializations(self, module: bytes) -> Fields:
        """The ids and sizes, in turn, of a SPIR-V module's specialization constants."""
        return [*chain(*spirv.specialization_sizes(module).items())]

    def translate(self, executable: int, options: bytes, module: bytes, *constants: Any) -> Fields:
        """`constants` are ids and values in turn."""

        def make() -> compiler.Binary:
            values = dict(zip(constants[::2], constants[1::2], strict=True))
            unit = spirv.translate_spirv(module, os.fsdecode(options), values)
            return compiler.link([unit], hints=self._hints) if executable else unit

        return self._keep(make)

    def load(self, data: bytes) -> Fields:
        return self._keep(lambda: compiler.Binary.from_bytes(data))

    def complete(self, number: int) -> Fields:
        """Makes an executable of a binary of any kind."""
        binary = self._binaries[number]
        return self._keep(
            lambda: (
                binary
                if binary.kind is compiler.Kind.EXECUTABLE
                else compiler.link([binary], hints=self._hints)
            )
        )

    def forget(self, number: int) -> None:
        del self._binaries[number]

    def local_bytes(self, number: int, name: bytes, *sizes: int) -> Fields:
        """`sizes` are the indices and sizes, in turn, of the local arguments that have been set."""
        kernel = self._binaries[number].kernels[name.decode()]
        total = limits.local_bytes(kernel, dict(zip(sizes[::2], sizes[1::2], strict=True)))
        return [min(total, (1 << 64) - 1)]

    def plan(self, number: int, name: bytes, *launch: Any) -> None:
        with _refusals():
            self._session.launcher.plan(self._binaries[number].kernels[name.decode()], *_unpack(*launch))

    def launch(self, number: int, name: bytes, *launch: Any) -> Task:
        """Takes what `plan` does, then the upper half of unified memory's pointers.

        Replies with the cycles that it took. Contexts take turns.
        """
        binary, parameters = self._binaries[number], _unpack(*launch[:-1])
        while self._running:
            yield
        self._running = True
        try:
            with _refusals():
                run = self._session.launcher.start(
                    binary, name.decode(), *parameters, pointer_high=launch[-1]
                )
            while not run.step():
                yield
            return [run.wait().cycles]
        finally:
            self._running = False

    @property
    def _hints(self) -> Hints:
        return self._session.settings.hints

    def _source_options(self, options: bytes) -> str:
        return profile_options(self._session) + os.fsdecode(options) + self._hints.opencl_options

    def _keep(self, make: Callable[[], compiler.Binary]) -> Fields:
        """Replies in the form that host/opencl/program.cpp reads."""
        try:
            binary = make()
        except ToolError as error:
            # A missing compiler belongs in the log, and is no reason to give up the GPU.
            raise CompileError(str(error)) from None
        number = next(self._numbers)
        self._binaries[number] = binary
        fields = [number, binary.kind.name, binary.log, binary.to_bytes()]
        for kernel in binary.kernels.values():
            fields += kernel.name, kernel.attributes, *(kernel.required_group_size or (0, 0, 0))
            fields += limits.max_group_size(self._session.config, kernel), kernel.private_bytes
            fields += kernel.required_sub_group_size or 0, len(kernel.arguments)
            for each in kernel.arguments:
                fields += each.name, each.type_name, each.kind.name, " ".join(each.qualifiers)
                fields += each.size, each.base_type
        return fields


def _unpack(dimensions: int, has_local_size: int, *rest: Any) -> tuple[Any, Any, Any, Any]:
    """The global size, local size, arguments and offset of a launch."""
    offset, global_size, local_size = (rest[index * dimensions :][:dimensions] for index in range(3))
    return global_size, local_size if has_local_size else None, rest[3 * dimensions :], offset


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except LaunchError as error:
        raise Failure(error.code, str(error)) from None
