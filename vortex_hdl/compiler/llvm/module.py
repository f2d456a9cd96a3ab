"""A module: reading, linking, optimising and writing it."""

import ctypes
from collections.abc import Sequence
from functools import cache
from typing import Self

from ...errors import CompileError
from . import api as interface
from .api import api, chain, context, counted, decoded, encoded, text_of
from .types import Type
from .values import Function, Linkage, Value

_RETURN_STATUS = 2
_DWARF_C99, _FULL_DEBUG_INFORMATION = 11, 1
#: The operand of a DISubprogram that is its compilation unit.
_UNIT = 5


def set_options(options: Sequence[str]) -> None:
    """Those that `opt` would take on its command line. They can be set once in a process."""
    words = [b"llvm", *map(encoded, options)]
    api.ParseCommandLineOptions(len(words), (ctypes.c_char_p * len(words))(*words), None)


def _failure(what: str) -> CompileError:
    reasons = "".join(f"error: {reason}\n" for reason in interface.errors)
    interface.errors.clear()
    return CompileError(reasons or f"error: {what}\n")


@cache
def _machine(triple: bytes, features: str) -> int:
    api.InitializeRISCVTargetInfo()
    api.InitializeRISCVTarget()
    api.InitializeRISCVTargetMC()
    return api.CreateTargetMachine(api.GetTargetFromName(b"riscv32"), triple, b"", encoded(features), 2, 1, 0)


class Module(int):
    @classmethod
    def read(cls, bitcode: bytes, *, lazily: bool = False) -> Self:
        """Read `lazily`, a module is fit only to be linked, and costs only for the functions that are."""
        buffer = api.CreateMemoryBufferWithMemoryRangeCopy(bitcode, len(bitcode), b"")
        read = api.GetBitcodeModuleInContext2 if lazily else api.ParseBitcodeInContext2
        module = ctypes.c_void_p()
        if read(context(), buffer, ctypes.byref(module)):
            raise _failure("the bitcode is damaged")
        return cls(module.value or 0)

    def bitcode(self) -> bytes:
        buffer = api.WriteBitcodeToMemoryBuffer(self)
        return ctypes.string_at(api.GetBufferStart(buffer), api.GetBufferSize(buffer))

    def __str__(self) -> str:
        return decoded(api.PrintModuleToString(self))

    def verify(self, complaint: str) -> None:
        message = ctypes.c_char_p()
        if api.VerifyModule(self, _RETURN_STATUS, ctypes.byref(message)):
            raise CompileError(f"error: {complaint}: {decoded(message.value)[:2000]}")

    @property
    def triple(self) -> str:
        return decoded(api.GetTarget(self))

    def retarget(self, triple: str, layout: str) -> None:
        api.SetTarget(self, encoded(triple))
        api.SetDataLayout(self, encoded(layout))

    def size_of(self, type_: Type) -> int:
        return api.ABISizeOfType(api.GetModuleDataLayout(self), type_)

    def alignment_of(self, type_: Type) -> int:
        return api.ABIAlignmentOfType(api.GetModuleDataLayout(self), type_)

    @property
    def functions(self) -> list[Function]:
        return list(map(Function, chain(api.GetFirstFunction(self), api.GetNextFunction)))

    @property
    def definitions(self) -> list[Function]:
        return [function for function in self.functions if function.is_defined]

    @property
    def variables(self) -> list[Value]:
        return list(map(Value, chain(api.GetFirstGlobal(self), api.GetNextGlobal)))

    @property
    def symbols(self) -> list[Value]:
        aliases = map(Value, chain(api.GetFirstGlobalAlias(self), api.GetNextGlobalAlias))
        return [*self.functions, *self.variables, *aliases]

    @property
    def assembly(self) -> str:
        """The inline assembly that is in no function."""
        return text_of(api.GetModuleInlineAsm, self)

    def add_assembly(self, text: str) -> None:
        api.AppendModuleInlineAsm(self, *counted(text))

    def has_metadata(self, name: str) -> bool:
        return bool(api.GetNamedMetadata(self, *counted(name)))

    def find(self, name: str) -> Function | None:
        return Function(found) if (found := api.GetNamedFunction(self, encoded(name))) else None

    def function(self, name: str) -> Function:
        function = self.find(name)
        assert function, f"The module lacks {name}"
        return function

    def add_function(self, name: str, type_: Type) -> Function:
        """A declaration, until it gets a block. If the name is taken, a number is added to it."""
        return Function(api.AddFunction(self, encoded(name), type_))

    def add_variable(self, name: str, type_: Type, space: int = 0) -> Value:
        return Value(api.AddGlobalInAddressSpace(self, type_, encoded(name), space))

    def add_debug_unit(self, file: int) -> tuple[int, int]:
        """A builder of debug information, which the caller must finalise, and its new compilation unit."""
        builder, none = api.CreateDIBuilder(self), counted("")
        return builder, api.DIBuilderCreateCompileUnit(
            builder, _DWARF_C99, file, *none, True, *none, 0, *none, _FULL_DEBUG_INFORMATION, 0,
            False, False, *none, *none,
        )  # fmt: skip

    def describe(self, function: Function, like: Function) -> None:
        """Gives a new function another's source line. With none, what it inlines would lose its lines."""
        if scope := api.GetSubprogram(like):
            file, line, none = api.DIScopeGetFile(scope), api.DISubprogramGetLine(scope), counted("")
            builder, _ = self.add_debug_unit(file)
            type_ = api.DIBuilderCreateSubroutineType(builder, file, None, 0, 0)
            described = api.DIBuilderCreateFunction(
                builder, file, *counted(function.name), *none, file, line, type_, False, True, line, 0, True
            )
            api.SetSubprogram(function, described)
            api.DIBuilderFinalize(builder)
            # GDB finds an inlined function by its name only within the unit that declares it.
            model, own = (Value(api.MetadataAsValue(context(), each)) for each in (scope, described))
            api.ReplaceMDNodeOperandWith(own, _UNIT, api.ValueAsMetadata(model.operand(_UNIT)))

    def link(self, other: "Module", *, only_needed: bool = False) -> None:
        """Consumes `other`."""
        for symbol in other.symbols if only_needed else ():
            if symbol.is_defined and symbol.linkage in (Linkage.EXTERNAL, Linkage.WEAK):
                symbol.set_linkage(Linkage.IF_NEEDED)
        if api.LinkModules2(self, other):
            raise _failure("the modules cannot be linked")

    def optimise(
        self, passes: str, features: str, *, only: Function | None = None, unroll: bool = True
    ) -> None:
        """Runs a pipeline in the syntax of `opt -passes`, for RISC-V with the given features."""
        options = api.CreatePassBuilderOptions()
        api.PassBuilderOptionsSetLoopUnrolling(options, unroll)
        machine = _machine(b"riscv32-unknown-unknown-elf", features)
        run = api.RunPasses if only is None else api.RunPassesOnFunction
        error = run(only or self, encoded(passes), machine, options)
        assert not error, decoded(api.GetErrorMessage(error))
        if interface.errors:
            raise _failure("the optimiser failed")
