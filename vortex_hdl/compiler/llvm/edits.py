"""Changes that LLVM's C++ has a call for, and its C interface does not."""

from collections.abc import Sequence

from .api import api
from .attributes import Attributes
from .builder import Builder
from .module import Module
from .types import Type
from .values import Block, Function, Value


def split_before(instruction: Value) -> Block:
    """Moves an instruction and those after it to a new block, to which the old one jumps."""
    old = instruction.block
    new = old.add_after()
    instructions, builder = old.instructions, Builder(new)
    for moved in instructions[instructions.index(instruction) :]:
        builder.move(moved)
    Builder(old).jump(new)
    for phi in [phi for successor in dict.fromkeys(new.successors) for phi in successor.phis]:
        incoming = [(value, new if source == old else source) for value, source in phi.incoming]
        phi.replace(Builder(phi).phi(phi.type, incoming))
    return new


def funnel(sources: Sequence[Block], target: Block) -> Block:
    """A new block, through which every jump from `sources` to `target` now goes."""
    middle = sources[-1].add_after()
    Builder(middle).jump(target)
    api.InstructionSetDebugLoc(middle.terminator, api.InstructionGetDebugLoc(sources[-1].terminator))
    for source in sources:
        source.terminator.replace_operand(target, middle)
    for phi in target.phis:
        moved = [(value, block) for value, block in phi.incoming if block in sources]
        kept = [(value, block) for value, block in phi.incoming if block not in sources]
        same = len({value for value, _ in moved}) == 1
        value = moved[0][0] if same else Builder(middle.first).phi(phi.type, moved)
        phi.replace(Builder(phi).phi(phi.type, [*kept, (value, middle)]))
    return middle


def copy_attributes(old: Value, new: Value, parameters: int, *, whole: bool = True) -> None:
    """Between functions or calls: those of the result and of so many parameters, and of the `whole`."""
    for place in range(Attributes.WHOLE if whole else Attributes.RESULT, parameters):
        old.attributes(place).copy_to(new.attributes(place))


def move_body(old: Function, new: Function) -> None:
    """`new` may have further parameters after those of `old`."""
    for block in old.blocks:
        api.RemoveBasicBlockFromParent(block)
        api.AppendExistingBasicBlock(new, block)
    for before, after in zip(old.parameters, new.parameters, strict=False):
        before.replace_uses(after)


def with_type(module: Module, old: Function, type_: Type) -> Function:
    """Replaces a function by one of another type. Its calls stay as they are, and need `call_again`."""
    new = module.add_function("", type_)
    new.take_identity(old)
    api.SetFunctionCallConv(new, api.GetFunctionCallConv(old))
    copy_attributes(old, new, len(old.parameters))
    move_body(old, new)
    old.replace_uses(new)
    api.DeleteFunction(old)
    return new


def call_again(old: Value, type_: Type, arguments: Sequence[Value]) -> Value:
    """Replaces a call by one with another signature."""
    new = Builder(old).call_as(type_, old.operands[-1], arguments)
    api.SetInstructionCallConv(new, api.GetInstructionCallConv(old))
    copy_attributes(old, new, len(old.arguments))
    old.replace(new)
    return new
