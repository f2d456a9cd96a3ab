"""A whole program, as the analyses see it: who calls whom, and what a pointer may point to."""

from collections.abc import Iterable, Sequence
from functools import cache

from ..graphs import closure, deciders, post_dominators
from ..llvm import Block, Function, Module, Op, Value, ValueKind

_PASSES_ADDRESS = (Op.GEP, Op.BITCAST, Op.SPACE_CAST, Op.PTR_TO_INT, Op.INT_TO_PTR, Op.FREEZE)


class Program:
    """Several modules, whose symbols meet by name. It must not outlive a change to them."""

    def __init__(self, modules: Sequence[Module]) -> None:
        self.functions = [function for module in modules for function in module.definitions]
        symbols = [symbol for module in modules for symbol in module.symbols]
        named = {symbol.name: symbol for symbol in symbols if symbol.is_defined and not symbol.is_local}
        self._definition = {
            symbol: named.get(symbol.name, symbol) for symbol in symbols if not symbol.is_local
        }
        used = [
            symbol
            for symbol in symbols
            if any(user.callee != symbol or symbol in user.arguments for user in symbol.users)
        ]
        #: The functions whose address is taken, which a pointer or a library may call.
        self.exposed = [each for each in dict.fromkeys(map(self._resolved, used)) if each in self.functions]
        self.instructions = {function: list(function.instructions) for function in self.functions}
        self.calls: dict[Value, list[Function]] = {}
        self.callers: dict[Function, list[Value]] = {function: [] for function in self.functions}
        for instructions in self.instructions.values():
            for call in instructions:
                if call.op == Op.CALL and call.assembly is None:
                    self.calls[call] = self._targets(call)
                    for target in self.calls[call]:
                        self.callers[target].append(call)
        self.origins = cache(self._origins)
        self.is_private = cache(self._is_private)
        self.deciders = cache(self._deciders)

    def reached(self, instructions: Iterable[Value]) -> list[Value]:
        """These instructions, and those of every function that they may call."""
        instructions = list(instructions)

        def called(among: Iterable[Value]) -> list[Function]:
            return [target for call in among for target in self.calls.get(call, ())]

        functions = closure(called(instructions), lambda function: called(self.instructions[function]))
        return instructions + [each for function in functions for each in self.instructions[function]]

    def leading_to(self, instructions: Iterable[Value]) -> dict[Value, None]:
        """These instructions, and the calls that may lead to one."""
        return closure(instructions, lambda instruction: self.callers[instruction.block.function])

    def returns(self, function: Function) -> list[Value]:
        return [instruction for instruction in self.instructions[function] if instruction.op == Op.RETURN]

    def passed(self, parameter: Value, function: Function) -> list[Value]:
        index = function.parameters.index(parameter)
        return [argument for call in self.callers[function] for argument in call.arguments[index : index + 1]]

    def _resolved(self, symbol: Value) -> Function:
        return Function(self._definition.get(symbol, symbol))

    def _targets(self, call: Value) -> list[Function]:
        called = self._resolved(call.operands[-1])
        if called.kind == ValueKind.ALIAS:
            called = Function(called.operand(0))
        if called.kind != ValueKind.FUNCTION:
            return self.exposed
        return [called] if called.is_defined else []

    def _deciders(self, function: Function) -> dict[Block, list[Block]]:
        flow = function.flow()
        return deciders(
            flow, post_dominators(flow, [block for block, targets in flow.items() if not targets])
        )

    def _origins(self, address: Value) -> frozenset[Value]:
        """The variables and parameters that an address comes from, or was loaded from."""
        found = closure([address], self._address_sources)
        return frozenset(self._resolved(value) for value in found if not self._address_sources(value))

    def _address_sources(self, value: Value) -> list[Value]:
        if value.kind == ValueKind.ARGUMENT:
            return self.passed(value, value.owner)
        if value.op in _PASSES_ADDRESS:
            return [value.operand(0)]
        if value.op in (Op.PHI, Op.SELECT):
            return value.operands[value.op == Op.SELECT :]
        if value.op == Op.LOAD:
            # Without optimisation every variable is on the stack, pointers too.
            stores = (
                [user for user in value.address.users if user.op == Op.STORE]
                if value.address.op == Op.ALLOCA
                else []
            )
            return [store.operand(0) for store in stores] or [value.address]
        returns = [each for target in self.calls.get(value, ()) for each in self.returns(target)]
        return [operand for each in returns for operand in each.operands]

    def _is_private(self, address: Value) -> bool:
        """Whether it is in a variable on the stack whose address goes nowhere."""
        while address.op == Op.GEP:
            address = address.operand(0)
        if address.op != Op.ALLOCA:
            return False
        places = closure([address], lambda place: [user for user in place.users if user.op == Op.GEP])
        return all(
            user.op in (Op.LOAD, Op.GEP) or (user.op == Op.STORE and user.operand(0) != place)
            or (user.callee and user.callee.is_intrinsic)
            for place in places for user in place.users
        )  # fmt: skip
