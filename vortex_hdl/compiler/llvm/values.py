"""Values: instructions, constants, blocks and functions. Each is its reference, so they compare and hash."""

import ctypes
from collections.abc import Iterator, Sequence
from enum import IntEnum

from .api import api, array, chain, context, counted, decoded, filled, text_of
from .attributes import Attributes
from .types import Type


class ValueKind(IntEnum):
    ARGUMENT, BLOCK, FUNCTION, ALIAS, VARIABLE, EXPRESSION = 0, 1, 5, 6, 8, 10
    ARRAY, STRUCT, VECTOR, UNDEFINED, ZEROS = range(11, 16)
    INTEGER, NULL, METADATA, ASSEMBLY, INSTRUCTION, POISON, OPAQUE_NULL = 18, 20, 22, 23, 24, 25, 26


class Op(IntEnum):
    NONE, RETURN, BRANCH, SWITCH, INDIRECT_BRANCH = range(5)
    UNREACHABLE, ADD, FADD, SUB, FSUB, MUL, FMUL, UDIV, SDIV, FDIV, UREM, SREM, FREM = range(7, 20)
    SHL, LSHR, ASHR, AND, OR, XOR, ALLOCA, LOAD, STORE, GEP, TRUNC, ZEXT, SEXT = range(20, 33)
    FP_TO_UI, FP_TO_SI, UI_TO_FP, SI_TO_FP, FP_TRUNC, FP_EXT, PTR_TO_INT, INT_TO_PTR, BITCAST = range(33, 42)
    ICMP, FCMP, PHI, CALL, SELECT = range(42, 47)
    EXTRACT_ELEMENT, INSERT_ELEMENT, SHUFFLE, EXTRACT_VALUE, INSERT_VALUE, FENCE, CMPXCHG, RMW = range(50, 58)
    SPACE_CAST, FNEG, ASM_GOTO, FREEZE = 60, 66, 67, 68


class Linkage(IntEnum):
    EXTERNAL, AVAILABLE_EXTERNALLY, IF_NEEDED, WEAK, APPENDING, INTERNAL, PRIVATE = 0, 1, 3, 5, 7, 8, 9


def _metadata_kind(name: str) -> int:
    return api.GetMDKindIDInContext(context(), *counted(name))


class Value(int):
    """Compare `kind`, `op` and `linkage` with `==`: LLVM has more of each than the enums name."""

    @staticmethod
    def integer(number: int, bits: int = 32) -> "Value":
        return Value(api.ConstInt(Type.integer(bits), number % (1 << bits), False))

    @staticmethod
    def null(type_: Type) -> "Value":
        return Value(api.ConstNull(type_))

    @staticmethod
    def undefined(type_: Type) -> "Value":
        return Value(api.GetUndef(type_))

    @property
    def kind(self) -> int:
        return api.GetValueKind(self)

    @property
    def op(self) -> int:
        """The operation of an instruction or a constant expression."""
        return (
            api.GetConstOpcode(self) if self.kind == ValueKind.EXPRESSION else api.GetInstructionOpcode(self)
        )

    @property
    def type(self) -> Type:
        return Type(api.TypeOf(self))

    @property
    def name(self) -> str:
        return text_of(api.GetValueName2, self)

    def rename(self, name: str) -> None:
        api.SetValueName2(self, *counted(name))

    @property
    def is_constant(self) -> bool:
        """A variable or a function is one too: it stands for its address."""
        return bool(api.IsConstant(self))

    @property
    def number(self) -> int | None:
        """Its value, unsigned, if it is a constant integer."""
        return api.ConstIntGetZExtValue(self) if self.kind == ValueKind.INTEGER else None

    @property
    def operands(self) -> list["Value"]:
        """Those of an instruction or a constant. A variable's is its initial value."""
        if self.kind in (ValueKind.ARGUMENT, ValueKind.BLOCK, ValueKind.METADATA, ValueKind.ASSEMBLY):
            return []
        return [Value(api.GetOperand(self, index) or 0) for index in range(api.GetNumOperands(self))]

    def operand(self, index: int) -> "Value":
        return Value(api.GetOperand(self, index))

    def set_operand(self, index: int, value: "Value") -> None:
        api.SetOperand(self, index, value)

    def replace_operand(self, old: "Value", new: "Value") -> None:
        for index, operand in enumerate(self.operands):
            if operand == old:
                self.set_operand(index, new)

    @property
    def users(self) -> list["Value"]:
        uses = chain(api.GetFirstUse(self), api.GetNextUse)
        return list(dict.fromkeys(Value(api.GetUser(use)) for use in uses))

    def replace_uses(self, new: "Value") -> None:
        api.ReplaceAllUsesWith(self, new)

    @property
    def alignment(self) -> int:
        return api.GetAlignment(self)

    def set_alignment(self, alignment: int) -> None:
        api.SetAlignment(self, alignment)

    def __str__(self) -> str:
        return decoded(api.PrintValueToString(self)).strip()

    @property
    def owner(self) -> "Function":
        """The function of a parameter."""
        return Function(api.GetParamParent(self))

    # Instructions

    @property
    def block(self) -> "Block":
        return Block(api.GetInstructionParent(self))

    @property
    def next(self) -> "Value":
        return Value(api.GetNextInstruction(self))

    def erase(self) -> None:
        api.InstructionEraseFromParent(self)

    def replace(self, new: "Value") -> None:
        self.replace_uses(new)
        self.erase()

    @property
    def callee(self) -> "Function | None":
        """The function, if this is a direct call."""
        if api.GetInstructionOpcode(self) != Op.CALL:
            return None
        called = api.GetCalledValue(self)
        return Function(called) if api.GetValueKind(called) == ValueKind.FUNCTION else None

    @property
    def arguments(self) -> list["Value"]:
        return [self.operand(index) for index in range(api.GetNumArgOperands(self))]

    @property
    def assembly(self) -> str | None:
        """The text, if this runs inline assembly."""
        if self.op not in (Op.CALL, Op.ASM_GOTO) or self.operands[-1].kind != ValueKind.ASSEMBLY:
            return None
        return text_of(api.GetInlineAsmAsmString, self.operands[-1])

    @property
    def is_volatile(self) -> bool:
        """Whether a load or a store is volatile or atomic, or inline assembly is volatile."""
        if self.op in (Op.LOAD, Op.STORE):
            return bool(api.GetVolatile(self) or api.GetOrdering(self))
        return self.assembly is not None and bool(api.GetInlineAsmHasSideEffects(self.operands[-1]))

    @property
    def clobbers_memory(self) -> bool:
        """Of inline assembly."""
        constraints = text_of(api.GetInlineAsmConstraintString, self.operands[-1])
        return "~{memory}" in constraints or "*" in constraints

    @property
    def address(self) -> "Value":
        """That of a load, a store or an atomic."""
        return self.operand(int(self.op == Op.STORE))

    @property
    def incoming(self) -> list[tuple["Value", "Block"]]:
        """A phi's choices."""
        return [
            (value, Block(api.GetIncomingBlock(self, index))) for index, value in enumerate(self.operands)
        ]

    def add_incoming(self, value: "Value", block: "Block") -> None:
        api.AddIncoming(self, array([value])[0], array([block])[0], 1)

    def mark(self, kind: str) -> None:
        """Attaches empty metadata, such as `invariant.load`."""
        node = api.MetadataAsValue(context(), api.MDNodeInContext2(context(), None, 0))
        api.SetMetadata(self, _metadata_kind(kind), node)

    def keep_rolled(self) -> None:
        """Forbids unrolling the loop that this branch closes."""
        rule = api.MDNodeInContext2(
            context(), *array([api.MDStringInContext2(context(), *counted("llvm.loop.unroll.disable"))])
        )
        itself = api.TemporaryMDNode(context(), None, 0)
        node = api.MDNodeInContext2(context(), *array([itself, rule]))
        api.MetadataReplaceAllUsesWith(itself, node)
        api.SetMetadata(self, _metadata_kind("llvm.loop"), api.MetadataAsValue(context(), node))

    def attributes(self, place: int = Attributes.WHOLE) -> Attributes:
        """Those of a function or a call, of its RESULT, or of the parameter with a given index."""
        return Attributes(self, place, of_call=self.kind != ValueKind.FUNCTION)

    # Variables and functions

    @property
    def linkage(self) -> int:
        return api.GetLinkage(self)

    def set_linkage(self, linkage: Linkage) -> None:
        api.SetLinkage(self, linkage)

    @property
    def is_local(self) -> bool:
        return self.linkage in (Linkage.INTERNAL, Linkage.PRIVATE)

    @property
    def is_defined(self) -> bool:
        return not api.IsDeclaration(self)

    @property
    def contents(self) -> Type:
        """The type of a variable, of a function, or of what an alloca or a GEP addresses."""
        getters = {Op.ALLOCA.value: api.GetAllocatedType, Op.GEP.value: api.GetGEPSourceElementType}
        return Type(getters.get(self.op, api.GlobalGetValueType)(self))

    def _attachments(self) -> list[tuple[int, int]]:
        count = ctypes.c_size_t()
        entries = api.GlobalCopyAllMetadata(self, ctypes.byref(count))
        getters = api.ValueMetadataEntriesGetKind, api.ValueMetadataEntriesGetMetadata
        return [(getters[0](entries, index), getters[1](entries, index)) for index in range(count.value)]

    def attachment(self, kind: str) -> list["Value"]:
        """The operands of the metadata of that kind, if it has any."""
        node = dict(self._attachments()).get(_metadata_kind(kind))
        return Value(api.MetadataAsValue(context(), node)).parts if node else []

    @property
    def parts(self) -> list["Value"]:
        """The operands of a node of metadata."""
        operands = filled(lambda to: api.GetMDNodeOperands(self, to), api.GetMDNodeNumOperands(self))
        return list(map(Value, operands))

    @property
    def text(self) -> str:
        """That of a string of metadata."""
        return text_of(api.GetMDString, self)

    def take_identity(self, old: "Value") -> None:
        """Takes the name, the linkage and the metadata of a variable or a function that this replaces."""
        name = old.name
        old.rename("")
        self.rename(name)
        api.SetLinkage(self, old.linkage)
        for kind, node in old._attachments():
            api.GlobalSetMetadata(self, kind, node)
        api.GlobalClearMetadata(old)


class Block(Value):
    @property
    def function(self) -> "Function":
        return Function(api.GetBasicBlockParent(self))

    @property
    def instructions(self) -> list[Value]:
        return list(map(Value, chain(api.GetFirstInstruction(self), api.GetNextInstruction)))

    @property
    def phis(self) -> list[Value]:
        return [instruction for instruction in self.instructions if instruction.op == Op.PHI]

    @property
    def first(self) -> Value:
        """The first instruction that is no phi."""
        instructions = map(Value, chain(api.GetFirstInstruction(self), api.GetNextInstruction))
        return next(instruction for instruction in instructions if instruction.op != Op.PHI)

    @property
    def terminator(self) -> Value:
        return Value(api.GetBasicBlockTerminator(self))

    @property
    def successors(self) -> list["Block"]:
        last = self.terminator
        return [Block(api.GetSuccessor(last, index)) for index in range(api.GetNumSuccessors(last))]

    def add_after(self) -> "Block":
        """A new, empty block."""
        block = self.function.add_block()
        api.MoveBasicBlockAfter(block, self)
        return block


class Function(Value):
    @property
    def blocks(self) -> list[Block]:
        return list(map(Block, chain(api.GetFirstBasicBlock(self), api.GetNextBasicBlock)))

    @property
    def instructions(self) -> Iterator[Value]:
        """The one at hand may be erased."""
        for block in self.blocks:
            yield from block.instructions

    @property
    def parameters(self) -> list[Value]:
        return list(map(Value, filled(lambda to: api.GetParams(self, to), api.CountParams(self))))

    @property
    def calls(self) -> list[Value]:
        """The instructions that call it directly."""
        return [user for user in self.users if user.callee == self]

    @property
    def is_intrinsic(self) -> bool:
        return self.name.startswith("llvm.")

    def flow(self) -> dict[Block, Sequence[Block]]:
        return {block: block.successors for block in self.blocks}

    def add_block(self) -> Block:
        return Block(api.AppendBasicBlockInContext(context(), self, b""))
