"""From a linked SPIR module to a RISC-V one, with an entry for each kernel."""

import re
from dataclasses import replace
from typing import NamedTuple

from . import entries, printf
from .binary import BuildError, Kernel, Space
from .ir import NAME, Function, Module, closure, declared, substitute, unquoted
from .layout import align, layout_of, leading_type
from .signature import kernel_of

_TRIPLE = "riscv32-unknown-unknown-elf"
_DATA_LAYOUT = "e-m:e-p:32:32-i64:64-n32-S128"

# firmware/opencl/launch/item.h declares these.
_COOPERATING_ITEM = "__cooperating_item"
_ITEM_SOURCES = ("__work_item", _COOPERATING_ITEM)

_LOCAL_VARIABLE = re.compile(r"[\w ]*addrspace\(3\) (?:global|constant) (.*)")
_ID_CALL = re.compile(r"@_Z\d+get_(?:global|local|group)_idj\(i32 (?:noundef )?([^)]*)\)")
_SYNCHRONISING = re.compile(r"\b(?:atomicrmw|cmpxchg|fence|atomic|sideeffect)\b")


class Lowered(NamedTuple):
    text: str
    kernels: list[Kernel]
    #: Where each local variable lies in a group's window, by symbol.
    local_offsets: dict[str, int]


def lower(text: str) -> Lowered:
    module = Module(text)
    printf.pack_arguments(module)
    graph = module.references()
    definitions = [function for function in module.functions.values() if "spir_kernel" in function.prefix]
    reached = {function.symbol: closure(graph, [function.symbol]) for function in definitions}
    _check_resolved(module, reached)
    offsets, windows = _place_local_variables(module, reached)

    kernels = []
    for function in definitions:
        kernel, uses = kernel_of(module, function), reached[function.symbol]
        size, alignment = windows[function.symbol]
        shares_memory = size > 0 or any(argument.kind is Space.LOCAL for argument in kernel.arguments)
        kernel = replace(
            kernel, local_bytes=size, local_alignment=alignment, rank=_rank(module, uses),
            cooperative=shares_memory or _COOPERATING_ITEM in uses,
        )  # fmt: skip
        kernels.append(kernel)

    callers: dict[str, set[str]] = {}
    for caller, callees in graph.items():
        for callee in callees:
            callers.setdefault(callee, set()).add(caller)
    _drop_restrict(module, callers)
    _pass_item(module, closure(callers, [*_ITEM_SOURCES, *reached]))
    for function, kernel in zip(definitions, kernels, strict=True):
        entries.add_entries(module, function, kernel)
    return Lowered(_retarget(str(module)), kernels, offsets)


def _check_resolved(module: Module, reached: dict[str, set[str]]) -> None:
    missing = {symbol for symbol in declared(module.rest) if not symbol.startswith("llvm.")}
    missing |= {symbol for symbol, text in module.variables.items() if text.startswith("external ")}
    missing -= {*_ITEM_SOURCES, *entries.NATIVE_SYMBOLS, *printf.NATIVE_SYMBOLS}
    errors = []
    for kernel, uses in reached.items():
        for symbol in sorted(missing & uses):
            mangled = re.fullmatch(r"_Z(\d+)(.*)", symbol)
            name = f"{mangled[2][: int(mangled[1])]} ({symbol})" if mangled else unquoted(symbol)
            errors.append(
                f"error: kernel {unquoted(kernel)} uses {name}, which neither the program nor this device "
                "defines\n"
            )
    if errors:
        raise BuildError("".join(errors))


def _rank(module: Module, uses: set[str]) -> int:
    bodies = (module.functions[symbol].body for symbol in uses if symbol in module.functions)
    dimensions = {dimension for body in bodies for dimension in _ID_CALL.findall(body)}
    return 1 if dimensions <= {"0"} else 2 if dimensions <= {"0", "1"} else 3


def _place_local_variables(
    module: Module, reached: dict[str, set[str]]
) -> tuple[dict[str, int], dict[str, tuple[int, int]]]:
    """Makes each one thread-local, so that it is addressed from tp, and leaves its offset to the assembler.

    They become external, or the optimiser would conclude that a barrier cannot change them. Returns their
    offsets, and the size and alignment of each kernel's variables.
    """
    variables = []
    for symbol, text in module.variables.items():
        if found := _LOCAL_VARIABLE.match(text):
            type_ = leading_type(found[1])
            size, alignment = layout_of(type_, module.types)
            alignment = int(stated[1]) if (stated := re.search(r", align (\d+)", text)) else alignment
            variables.append((alignment, size, symbol))
            module.rest = module.rest.replace(
                f"@{symbol} = {text}\n", f"@{symbol} = {entries.IN_WINDOW} {type_}, align {alignment}\n"
            )
    offsets: dict[str, int] = {}
    windows: dict[str, tuple[int, int]] = dict.fromkeys(reached, (0, 4))
    # Strictest alignment first leaves no gaps. Small variables first keeps most within reach of tp.
    for alignment, size, symbol in sorted(variables, key=lambda variable: (-variable[0], variable[1])):
        users = [kernel for kernel, uses in reached.items() if symbol in uses]
        offsets[symbol] = align(max((windows[kernel][0] for kernel in users), default=0), alignment)
        for kernel in users:
            windows[kernel] = offsets[symbol] + size, max(windows[kernel][1], alignment)
    return offsets, windows


def _drop_restrict(module: Module, callers: dict[str, set[str]]) -> None:
    """To LLVM, `noalias` also rules out other threads, so it would carry values across a barrier."""
    synchronising = [
        symbol for symbol, function in module.functions.items() if _SYNCHRONISING.search(function.body)
    ]
    for symbol in closure(callers, synchronising) & module.functions.keys():
        function = module.functions[symbol]
        function.parameters = [parameter.replace(" noalias ", " ") for parameter in function.parameters]


def _pass_item(module: Module, takers: set[str]) -> None:
    """Gives the `takers` the work-item as a first parameter, and has them inlined so that it dissolves."""

    def rewrite(call: re.Match[str]) -> str:
        before, symbol, after = call.groups()
        if symbol in _ITEM_SOURCES:
            return f"{before.partition('=')[0]}= bitcast ptr {entries.ITEM} to ptr"
        if symbol not in takers:
            return call[0]
        # The call's attributes may say that it reads no memory, which is no longer so.
        after = re.sub(r"\) #\d+", ")", after)
        return f"{before}@{symbol}(ptr {entries.ITEM}{'' if after.startswith(')') else ', '}{after}"

    for symbol in takers & module.functions.keys():
        function = module.functions[symbol]
        function.parameters.insert(0, f"ptr {entries.ITEM}")
        function.body = re.sub(rf"(?m)^(.*\bcall [^@\n]*)@({NAME})\((.*)$", rewrite, function.body)
        _inline_always(module, function)


def _inline_always(module: Module, function: Function) -> None:
    group = re.search(r"#(\d+)", function.suffix)
    attributes = re.sub(r"memory\([^)]*\)", "", module.attributes[group[1]]) if group else ""
    attributes += " convergent"
    if "noinline" not in attributes:
        attributes += " alwaysinline"
    suffix = function.suffix
    function.suffix = suffix.replace(group[0], attributes, 1) if group else f" {attributes}{suffix}"


def _retarget(text: str) -> str:
    text = re.sub(r"(?m)^target triple = .*", f'target triple = "{_TRIPLE}"', text)
    text = re.sub(r"(?m)^target datalayout = .*", f'target datalayout = "{_DATA_LAYOUT}"', text)
    # C99 makes `inline` alone a mere hint of a definition elsewhere, which no OpenCL programmer expects.
    text = re.sub(r"(?m)^define available_externally ", "define internal ", text)
    text = substitute(r'target\("spirv\.[^)]*\)', "ptr", text)
    # Lanes pass values that they never set to shuffles, which `noundef` would make undefined behaviour.
    return substitute(r' (?:spir_kernel|spir_func|noundef)\b| "frame-pointer"="\w+"', "", text)
