"""The entries of a kernel: the firmware's loops, each given a function that calls the kernel."""

import re

from .binary import Kernel, Space
from .descriptor import ARGUMENTS_OFFSET
from .ir import Function, Module
from .layout import leading_type
from .signature import copied_type

#: The hidden parameter that points to the work-item.
ITEM = "%work.item"
#: How a variable in a group's window of local memory is declared, and the variable at the window's start.
IN_WINDOW = "external dso_local thread_local(localexec) addrspace(3) global"
WINDOW = "__local_window"

#: The functions of loops.cl. A launch starts at a dispatcher, which goes on to a cooperative kernel's entry.
LOOPS = ("__run_items", "__run_slot", "__run_context")
GROUP_DISPATCHER, CONTEXT_DISPATCHER = DISPATCHERS = ("__run_groups", "__run_contexts")
NATIVE_SYMBOLS = ("__begin_context",)

_LAUNCH = "ptr addrspace(2) %launch"


def entry_symbols(kernel: Kernel) -> list[str]:
    """The usual entry, and for a cooperative kernel the one whose barriers switch contexts."""
    return [f"{kernel.name}.entry", f"{kernel.name}.context"][: 1 + kernel.cooperative]


def add_entries(module: Module, function: Function, kernel: Kernel) -> None:
    if f"@{WINDOW} =" not in module.rest:
        module.rest += f"@{WINDOW} = {IN_WINDOW} [0 x i8]\n"
    invoke = f'"{kernel.name}.invoke"'
    lines, operands = _load_arguments(function, kernel)
    call = f"call void @{function.symbol}({', '.join([f'ptr {ITEM}', *operands])})"
    _define(module, function, "internal", invoke, [f"ptr {ITEM}", _LAUNCH], "alwaysinline", lines, call)

    # Nothing changes the descriptor during a launch, so what a loop reads from it can stay in registers.
    size = ARGUMENTS_OFFSET + max((each.offset + each.size for each in kernel.arguments), default=0)
    launch = f"ptr addrspace(2) noalias readonly align 128 dereferenceable({size}) %launch"
    loops, rank = (LOOPS[1:], "") if kernel.cooperative else (LOOPS[:1], f", i32 {kernel.rank}")
    for symbol, loop in zip(entry_symbols(kernel), loops, strict=True):
        call = f"call void @{loop}({_LAUNCH}, ptr @{invoke}{rank})"
        _define(module, function, "dso_local", f'"{symbol}"', [launch], "noreturn", [], call)


def _load_arguments(function: Function, kernel: Kernel) -> tuple[list[str], list[str]]:
    lines, operands = [], []
    for index, (parameter, argument) in enumerate(
        zip(function.parameters[1:], kernel.arguments, strict=True)
    ):
        type_, place, value = leading_type(parameter), f"%place{index}", f"%value{index}"
        lines.append(
            f"{place} = getelementptr inbounds i8, {_LAUNCH}, i32 {ARGUMENTS_OFFSET + argument.offset}"
        )
        source = f"ptr addrspace(2) {place}"
        if copied_type(parameter):
            lines.append(f"{value} = addrspacecast {source} to ptr")
        elif argument.kind is Space.LOCAL:
            lines.append(f"%offset{index} = load i32, {source}, !invariant.load !{{}}")
            lines.append(f"{value} = getelementptr i8, ptr addrspace(3) @{WINDOW}, i32 %offset{index}")
        else:
            lines.append(f"{value} = load {type_}, {source}, !invariant.load !{{}}")
        operands.append(f"{parameter.rpartition(' ')[0]} {value}")
    return lines, operands


def _define(
    module: Module, kernel: Function, linkage: str, symbol: str, parameters: list[str], attribute: str,
    lines: list[str], call: str,
) -> None:  # fmt: skip
    """Adds a function that ends in `call`. Without debug information, what it inlines would lose its own."""
    suffix = f" convergent nounwind {attribute}"
    if described := re.search(r"!dbg !(\d+)", kernel.suffix):
        node = re.sub(r", retainedNodes: !\d+", "", module.metadata[described[1]])
        subprogram = module.add_metadata(node)
        line = re.search(r" line: (\d+)", node)
        suffix += f" !dbg {subprogram}"
        call += f", !dbg !DILocation(line: {line[1] if line else 0}, scope: {subprogram})"
    body = "".join(f"  {line}\n" for line in [*lines, call, "ret void"])
    module.add(Function(f"{linkage} void ", symbol, parameters, suffix, body))
