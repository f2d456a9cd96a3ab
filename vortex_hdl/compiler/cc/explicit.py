"""Makes compiled code right in explicit mode, where the lowest lane decides each branch for all.

A program's own branches are its author's to guard. Those of the libraries, and those that the code generator
would add, are not: they run in automatic mode, or are avoided.
"""

from ...isa.csrs import Csr
from ...isa.instructions import BY_NAME
from ...isa.reconvergence import Mode
from ..headers import instruction_text
from ..llvm import Builder, Function, Linkage, Module, Op, Type, TypeKind, Value
from ..llvm.api import api
from ..llvm.edits import copy_attributes, move_body

_ENTER = f"csrrsi $0, {Csr.RECONVERGE:#x}, {Mode.AUTOMATIC:d}"
_LEAVE = f"""andi $0, $0, {Mode.AUTOMATIC:d}
bnez $0, 1f
{instruction_text(BY_NAME["sync"])}
csrci {Csr.RECONVERGE:#x}, {Mode.AUTOMATIC:d}
1:"""

#: The intrinsics that RV32F computes with a branch.
_BRANCHING = {
    "floor", "ceil", "trunc", "round", "roundeven", "rint", "nearbyint", "minimum", "maximum", "ctlz", "cttz",
    "fptosi", "fptoui", "lround", "llround", "lrint", "llrint", "frexp", "ldexp",
}  # fmt: skip
#: Exchange, add, subtract and `and`; `or`, `xor`, and the four of minimum and maximum.
_HARDWARE_ATOMICS = {0, 1, 2, 3, 5, 6, 7, 8, 9, 10}


def run_in_any_mode(module: Module) -> None:
    """For a library: each exported function turns automatic reconvergence on for as long as it runs."""
    for function in module.definitions:
        if not function.is_local:
            _wrap(module, function)


def avoid_added_branches(module: Module) -> None:
    for function in module.definitions:
        for instruction in function.instructions:
            if instruction.op == Op.SELECT and instruction.type.kind is TypeKind.FLOAT:
                _select_bits(instruction)
            elif _branches(instruction):
                _wrap(module, _outline(module, instruction))


def _branches(instruction: Value) -> bool:
    if instruction.op == Op.RMW:
        return (
            api.GetAtomicRMWBinOp(instruction) not in _HARDWARE_ATOMICS or instruction.type != Type.integer()
        )
    if instruction.op == Op.CMPXCHG:
        return instruction.operand(1).type != Type.integer()
    if instruction.op == Op.SELECT:
        return instruction.type.kind not in (TypeKind.INTEGER, TypeKind.POINTER)
    callee = instruction.callee
    return bool(callee and callee.is_intrinsic and callee.name.split(".")[1] in _BRANCHING)


def _select_bits(select: Value) -> None:
    """Integers are selected without a branch. The assembly keeps the code generator from seeing floats."""
    builder, word = Builder(select), Type.integer()
    condition, *choices = select.operands
    bits = [
        builder.assembly("", "=r,0", builder.cast(Op.BITCAST, each, word), result=word) for each in choices
    ]
    select.replace(builder.cast(Op.BITCAST, builder.select(condition, *bits), select.type))


def _outline(module: Module, instruction: Value) -> Function:
    inputs = [operand for operand in dict.fromkeys(instruction.operands) if not operand.is_constant]
    caller = instruction.block.function
    function = module.add_function(
        "__vx_builtin", Type.function(instruction.type, [each.type for each in inputs])
    )
    function.set_linkage(Linkage.INTERNAL)
    builder = Builder(function.add_block())
    copy = builder.copy(instruction)
    api.InstructionSetDebugLoc(copy, None)
    for value, parameter in zip(inputs, function.parameters, strict=True):
        copy.replace_operand(value, parameter)
    builder.finish(copy)
    caller.attributes().copy_to(function.attributes())
    function.attributes().remove("naked", "noreturn", "alwaysinline", "memory")
    instruction.replace(Builder(instruction).call(function, *inputs))
    return function


def _wrap(module: Module, function: Function) -> None:
    """The body goes to a function of its own, so that none of its branches can move past a change of mode."""
    if not function.contents.variadic:
        body = module.add_function(f"{function.name}.automatic", function.contents)
        body.set_linkage(Linkage.INTERNAL)
        copy_attributes(function, body, len(function.parameters))
        api.SetSubprogram(body, api.GetSubprogram(function))
        api.SetSubprogram(function, None)
        move_body(function, body)
        builder = Builder(function.add_block())
        builder.finish(builder.call(body, *function.parameters))
    word = Type.integer()
    mode = Builder(function.blocks[0].first).assembly(_ENTER, "=r,~{memory}", result=word)
    for instruction in function.instructions:
        if instruction.op == Op.RETURN:
            Builder(instruction).assembly(_LEAVE, "=r,0,~{memory}", mode, result=word)
