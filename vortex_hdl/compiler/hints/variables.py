"""Tells the sanitizer where each variable lies. This runs on the program as the front end wrote it."""

from collections.abc import Iterator

from ...isa.hints import Storage
from ..llvm import Builder, Function, Linkage, Module, Op, Type, Value, ValueKind
from ..llvm.api import api, array, context, filled
from . import emitting

_LIFETIME, _START = "llvm.lifetime.", "llvm.lifetime.start"
#: The kind of debug record that ties a variable to its address.
_DECLARATION = 1


def mark_variables(module: Module, local_space: int | None = None) -> None:
    records = {
        variable: _record(
            module, _global_name(variable), module.size_of(variable.contents),
            Storage.LOCAL if variable.type.space == local_space else Storage.GLOBAL,
        )
        for variable in module.variables if _has_known_extent(module, variable)
    }  # fmt: skip
    for function in module.definitions:
        if "naked" not in function.attributes() and not _may_wake_lanes(function):
            start = next(each for each in function.instructions if each.op != Op.ALLOCA)
            _mark_globals(function, records, Builder(start))
            _mark_privates(module, function)


def _may_wake_lanes(function: Function) -> bool:
    """Lanes that wake in the middle of a function hold none of the pointers that were marked at its start."""
    return any(each.callee and "vx_tmc" in each.callee.name for each in function.instructions)


def _has_known_extent(module: Module, variable: Value) -> bool:
    """Literals are left alone, since `printf` looks into them, and a thread's own copy has no fixed place."""
    own = variable.is_defined and variable.linkage not in (Linkage.PRIVATE, Linkage.APPENDING, Linkage.WEAK)
    return own and not api.IsThreadLocal(variable) and module.size_of(variable.contents) > 0


def _mark_globals(function: Function, records: dict[Value, Value], builder: Builder) -> None:
    marked: dict[Value, Value] = {}

    def rebuilt(constant: Value) -> Value:
        """The same address, computed from the marked variable's."""
        if constant not in marked:
            marked[constant] = constant
            if constant in records:
                marked[constant] = emitting.variable(builder, constant, records[constant])
            elif constant.kind == ValueKind.EXPRESSION and constant.op in (Op.GEP, Op.SPACE_CAST):
                old, *indices = constant.operands
                if (new := rebuilt(old)) != old:
                    marked[constant] = (
                        builder.index(constant.contents, new, indices)
                        if constant.op == Op.GEP else builder.cast(Op.SPACE_CAST, new, constant.type)
                    )  # fmt: skip
        return marked[constant]

    for instruction in list(function.instructions):
        needs_constants = instruction.callee and instruction.callee.is_intrinsic and not is_copy(instruction)
        if instruction.assembly is None and not needs_constants:
            for position, operand in enumerate(instruction.operands):
                if operand.kind in (ValueKind.VARIABLE, ValueKind.EXPRESSION):
                    instruction.set_operand(position, rebuilt(operand))


def is_copy(instruction: Value) -> bool:
    return _calls(instruction, "llvm.mem")


def _calls(instruction: Value, prefix: str) -> bool:
    return instruction.callee is not None and instruction.callee.name.startswith(prefix)


def _mark_privates(module: Module, function: Function) -> None:
    names, instructions = dict(_declared_names(function)), function.blocks[0].instructions
    for variable in instructions:
        count = variable.operand(0).number if variable.op == Op.ALLOCA else None
        if count is None or _is_set_at_once(variable):
            continue
        size = module.size_of(variable.contents) * count
        record, users = (
            _record(module, names.get(variable, variable.name), size, Storage.PRIVATE),
            variable.users,
        )
        marked = emitting.variable(Builder(variable.next), variable, record)
        for user in users:
            if _calls(user, _START):
                emitting.variable(Builder(user), marked, record)
            if not _calls(user, _LIFETIME):
                user.replace_operand(variable, marked)
    # Without these, no two variables share a place.
    for marker in [each for each in function.instructions if _calls(each, _LIFETIME)]:
        if any(user.assembly for user in marker.operand(0).users):
            marker.erase()


def _is_set_at_once(variable: Value) -> bool:
    """Whether it is a scalar that gets a value where it is declared, and so may as well be a register."""
    users = variable.users
    accesses = [user for user in users if not _calls(user, _LIFETIME)]
    for access in accesses:
        value = access.operand(0) if access.op == Op.STORE else access
        if access.op not in (Op.LOAD, Op.STORE) or value == variable or value.type != variable.contents:
            return False
    block = next((user.block for user in users if _calls(user, _START)), variable.block)
    first = next((each for each in block.instructions if each in accesses), None)
    return not accesses or (first is not None and first.op == Op.STORE)


def _record(module: Module, name: str, size: int, storage: Storage) -> Value:
    letters = [Value.integer(byte, 8) for byte in name.encode(errors="replace") + b"\0"]
    text = _constant(module, Value(api.ConstArray2(Type.integer(8), *array(letters))))
    fields = [Value.integer(size), Value.integer(storage), text if name else Value.null(text.type)]
    return _constant(
        module, Value(api.ConstNamedStruct(Type.structure([each.type for each in fields]), *array(fields)))
    )


def _constant(module: Module, contents: Value) -> Value:
    variable = module.add_variable("hint", contents.type)
    api.SetInitializer(variable, contents)
    api.SetGlobalConstant(variable, True)
    variable.set_linkage(Linkage.PRIVATE)
    return variable


def _global_name(variable: Value) -> str:
    described = variable.attachment("dbg")
    return _name_in(described[0]) if described else variable.name


def _declared_names(function: Function) -> Iterator[tuple[Value, str]]:
    """The names that debug information gives to allocas."""
    for instruction in function.instructions:
        record = api.GetFirstDbgRecord(instruction)
        while record:
            if api.DbgRecordGetKind(record) == _DECLARATION:
                described = Value(api.MetadataAsValue(context(), api.DbgVariableRecordGetVariable(record)))
                yield Value(api.DbgVariableRecordGetValue(record, 0) or 0), _name_in(described)
            record = api.GetNextDbgRecord(record)


def _name_in(described: Value) -> str:
    """Of a variable's node, whose first operands are its scope and its name."""
    name = filled(lambda to: api.GetMDNodeOperands(described, to), api.GetMDNodeNumOperands(described))[1]
    return Value(name).text if name else ""
