"""Gives a kernel that multiplies matrices two bodies: one for the matrix unit, and one for software.

The headers ask `__matrix_in_hardware()` wherever the two differ. In each body the answer is a constant, so a
binary runs on any shape and pays for one branch an item.
"""

from collections.abc import Sequence

from .. import target
from ..graphs import closure
from ..hints import Hints
from ..llvm import Builder, Function, Linkage, Module, Type, Value
from ..llvm.api import api
from ..llvm.edits import move_body
from .descriptor import CONSTANT_SPACE, offset_of
from .large_groups.share import WAIT
from .symbols import reached

_QUESTION = "__matrix_in_hardware"


def fork_kernels(module: Module, kernels: Sequence[str], hints: Hints) -> bool:
    """Returns whether any uses the unit. The kernels must have their work-item as a last parameter."""
    if not (question := module.find(_QUESTION)) or not question.calls:
        return False
    callers = closure([question], lambda function: (call.block.function for call in function.calls))
    asking = [kernel for kernel in map(module.function, kernels) if kernel in callers]
    # The unit needs a quad's lanes together. A loop that waits lets some run ahead, and a build for the
    # debugger has its blocks in no order that joins them.
    if Hints.DEBUGGER in hints or any(module.function(WAIT) in reached(kernel) for kernel in asking):
        for call in question.calls:
            call.replace(Value.integer(0))
        return False

    for function in callers:
        if "noinline" not in function.attributes():
            function.attributes().add("alwaysinline")
    module.optimise("always-inline", target.FEATURES)
    for kernel in asking:
        _fork(module, kernel)
    module.optimise("always-inline", target.FEATURES)
    return True


def share_addresses(module: Module) -> None:
    """A tile's address is a base, a constant and the lane's share. This adds the constant last, where it is
    part of the load, so that many tiles need one register between them and not one each."""
    module.optimise("function(separate-const-offset-from-gep,early-cse,loop-mssa(licm))", target.FEATURES)


def _fork(module: Module, kernel: Function) -> None:
    """LLVM's C interface cannot copy a function, but its inliner can."""
    word = Type.integer()
    body = module.add_function("", Type.function(Type.void(), [*kernel.contents.parameters, word]))
    body.set_linkage(Linkage.INTERNAL)
    body.attributes().add("alwaysinline", "convergent", "nounwind")
    api.SetSubprogram(body, api.GetSubprogram(kernel))
    move_body(kernel, body)
    for call in module.function(_QUESTION).calls:
        if call.block.function == body:
            call.replace(body.parameters[-1])

    start, with_unit, without = (kernel.add_block() for _ in range(3))
    builder = Builder(start)
    # By way of the item, so that the lowering of large groups sees that all items go the same way.
    launch = builder.load(Type.pointer(CONSTANT_SPACE), kernel.parameters[-1])
    answer = builder.load(word, builder.offset(launch, offset_of("matrix_unit")))
    builder.branch(builder.compare(answer, "!=", Value.integer(0)), with_unit, without)
    for block in with_unit, without:
        builder = Builder(block)
        builder.finish(builder.call(body, *kernel.parameters, Value.integer(block == with_unit)))
