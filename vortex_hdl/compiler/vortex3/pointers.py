"""Turns calls through pointers into direct ones, since the lowering must know who calls whom.

The address of each of the program's functions becomes a small number, and each such call a switch on it.
"""

from ..llvm import Builder, Function, Module, Op, Type, Value, ValueKind
from ..llvm.api import api
from ..llvm.edits import split_before

#: C++ keeps a flag in the lowest bit of a pointer to a member function.
_SPACING = 4
_LABEL_ADDRESS = 4


def call_directly(module: Module) -> None:
    exposed = list(filter(_is_exposed, module.definitions))
    numbers = {_SPACING * place: function for place, function in enumerate(exposed, 1)}
    for number, function in numbers.items():
        calls = function.calls
        function.replace_uses(Value(api.ConstIntToPtr(Value.integer(number), Type.pointer())))
        for call in calls:
            _aim(call, function)
    for call in [each for function in module.definitions for each in function.instructions]:
        if call.op == Op.CALL and not call.callee and call.assembly is None:
            type_ = api.GetCalledFunctionType(call)
            if targets := {number: each for number, each in numbers.items() if each.contents == type_}:
                _switch(call, targets)


def _is_exposed(function: Function) -> bool:
    users = function.users
    has_labels = any(user.kind == _LABEL_ADDRESS for user in users)
    return not has_labels and any(
        user.kind != ValueKind.INSTRUCTION or user.callee != function or function in user.arguments
        for user in users
    )


def _aim(call: Value, function: Function) -> None:
    call.set_operand(len(call.operands) - 1, function)


def _switch(call: Value, targets: dict[int, Function]) -> None:
    """The call itself remains, for the library's functions."""
    head = call.block
    after, others = split_before(call.next), split_before(call)
    cases, results = {}, []
    for number, function in targets.items():
        cases[number] = block = head.add_after()
        builder = Builder(block)
        results.append((builder.copy(call), block))
        _aim(results[-1][0], function)
        builder.jump(after)
    head.terminator.erase()
    builder = Builder(head)
    builder.switch(builder.cast(Op.PTR_TO_INT, call.operands[-1], Type.integer()), cases, others)
    if call.users:
        result = Builder(after.first).phi(call.type, results)
        call.replace_uses(result)
        result.add_incoming(call, others)
