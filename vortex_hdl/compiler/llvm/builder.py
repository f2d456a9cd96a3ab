"""Makes instructions."""

from collections.abc import Mapping, Sequence

from .api import api, array, context, counted
from .module import Module
from .types import Type
from .values import Block, Function, Op, Value

_PREDICATES = {"==": 32, "!=": 33, "u>": 34, "u>=": 35, "u<": 36, "s>=": 39, "s<": 40}


class Builder:
    """Inserts before an instruction, or at the end of a block. The source line is that instruction's.

    At the end of a block, it is that of the instruction that the new ones are `like`.
    """

    def __init__(self, place: Value, like: Value | None = None) -> None:
        self._builder = api.CreateBuilderInContext(context())
        at_end = isinstance(place, Block)
        self.block = place if at_end else place.block
        api.PositionBuilder(self._builder, self.block, None if at_end else place)
        like = like if at_end else place
        location = like and api.InstructionGetDebugLoc(like)
        # LLVM requires a line of every call that it might inline.
        if not location and (scope := api.GetSubprogram(self.block.function)):
            location = api.DIBuilderCreateDebugLocation(
                context(), api.DISubprogramGetLine(scope), 0, scope, None
            )
        api.SetCurrentDebugLocation2(self._builder, location)

    def insert(self, instruction: Value) -> Value:
        """An instruction that is in no block. It keeps its line."""
        location = api.InstructionGetDebugLoc(instruction)
        api.InsertIntoBuilder(self._builder, instruction)
        api.InstructionSetDebugLoc(instruction, location)
        return instruction

    def copy(self, instruction: Value) -> Value:
        return self.insert(Value(api.InstructionClone(instruction)))

    def move(self, instruction: Value) -> None:
        api.InstructionRemoveFromParent(instruction)
        self.insert(instruction)

    def binary(self, op: Op, first: Value, second: Value) -> Value:
        return Value(api.BuildBinOp(self._builder, op, first, second, b""))

    def compare(self, first: Value, predicate: str, second: Value) -> Value:
        return Value(api.BuildICmp(self._builder, _PREDICATES[predicate], first, second, b""))

    def cast(self, op: Op, value: Value, type_: Type) -> Value:
        return Value(api.BuildCast(self._builder, op, value, type_, b""))

    def select(self, condition: Value, if_true: Value, if_false: Value) -> Value:
        return Value(api.BuildSelect(self._builder, condition, if_true, if_false, b""))

    def freeze(self, value: Value) -> Value:
        return Value(api.BuildFreeze(self._builder, value, b""))

    def phi(self, type_: Type, incoming: Sequence[tuple[Value, Block]] = ()) -> Value:
        phi = Value(api.BuildPhi(self._builder, type_, b""))
        for value, block in incoming:
            phi.add_incoming(value, block)
        return phi

    def element(self, vector: Value, index: int) -> Value:
        return Value(api.BuildExtractElement(self._builder, vector, Value.integer(index), b""))

    def with_element(self, vector: Value, index: int, value: Value) -> Value:
        return Value(api.BuildInsertElement(self._builder, vector, value, Value.integer(index), b""))

    def member(self, aggregate: Value, index: int) -> Value:
        return Value(api.BuildExtractValue(self._builder, aggregate, index, b""))

    def with_member(self, aggregate: Value, index: int, value: Value) -> Value:
        return Value(api.BuildInsertValue(self._builder, aggregate, value, index, b""))

    def alloca(self, type_: Type, count: Value | None = None) -> Value:
        return Value(api.BuildArrayAlloca(self._builder, type_, count, b""))

    def load(self, type_: Type, address: Value, alignment: int = 0) -> Value:
        return _aligned(Value(api.BuildLoad2(self._builder, type_, address, b"")), alignment)

    def store(self, value: Value, address: Value, alignment: int = 0) -> Value:
        return _aligned(Value(api.BuildStore(self._builder, value, address)), alignment)

    def index(self, type_: Type, address: Value, indices: Sequence[Value]) -> Value:
        return Value(api.BuildGEP2(self._builder, type_, address, *array(indices), b""))

    def offset(self, address: Value, size: Value | int) -> Value:
        """`size` bytes further on."""
        return self.index(
            Type.integer(8), address, [size if isinstance(size, Value) else Value.integer(size)]
        )

    def call(self, function: Function, *arguments: Value) -> Value:
        return self.call_as(function.contents, function, arguments)

    def call_as(self, type_: Type, called: Value, arguments: Sequence[Value]) -> Value:
        return Value(api.BuildCall2(self._builder, type_, called, *array(arguments), b""))

    def assembly(
        self, text: str, constraints: str = "~{memory}", *arguments: Value, result: Type | None = None
    ) -> Value:
        """Volatile inline assembly, which the optimiser may neither copy nor move into a branch."""
        type_ = Type.function(result or Type.void(), [argument.type for argument in arguments])
        code = Value(api.GetInlineAsm(type_, *counted(text), *counted(constraints), True, False, 0, False))
        call = self.call_as(type_, code, arguments)
        call.attributes().add("convergent", "nounwind")
        return call

    def lifetime(self, event: str, variable: Value) -> None:
        """Says that an alloca's contents `start` or `end` to matter here."""
        module, name = Module(api.GetGlobalParent(self.block.function)), f"llvm.lifetime.{event}.p0"
        marker = module.find(name) or module.add_function(name, Type.function(Type.void(), [Type.pointer()]))
        self.call(marker, variable)

    def jump(self, target: Block) -> None:
        api.BuildBr(self._builder, target)

    def branch(self, condition: Value, if_true: Block, if_false: Block) -> Value:
        return Value(api.BuildCondBr(self._builder, condition, if_true, if_false))

    def switch(self, value: Value, cases: Mapping[int, Block], default: Block) -> None:
        switch = api.BuildSwitch(self._builder, value, default, len(cases))
        for number, block in cases.items():
            api.AddCase(switch, Value.integer(number), block)

    def finish(self, result: Value | None = None) -> None:
        """Returns. The result of a call of a void function is as none."""
        if result is None or result.type == Type.void():
            api.BuildRetVoid(self._builder)
        else:
            api.BuildRet(self._builder, result)


def _aligned(access: Value, alignment: int) -> Value:
    if alignment:
        access.set_alignment(alignment)
    return access
