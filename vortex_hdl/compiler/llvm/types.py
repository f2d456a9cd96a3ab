"""Types. LLVM keeps one of each, so equal references are equal types."""

from collections.abc import Callable, Sequence
from enum import IntEnum

from .api import api, array, context, decoded, filled


class TypeKind(IntEnum):
    VOID, HALF, FLOAT, DOUBLE = range(4)
    X86_FLOAT, QUAD, DOUBLE_PAIR, LABEL, INTEGER, FUNCTION, STRUCT, ARRAY, POINTER, VECTOR = range(4, 14)
    METADATA, TOKEN, SCALABLE_VECTOR, BFLOAT, X86_TILE = 14, 16, 17, 18, 19
    #: An image, a sampler or an event.
    OPAQUE = 20


class Type(int):
    @staticmethod
    def void() -> "Type":
        return Type(api.VoidTypeInContext(context()))

    @staticmethod
    def integer(bits: int = 32) -> "Type":
        return Type(api.IntTypeInContext(context(), bits))

    @staticmethod
    def double() -> "Type":
        return Type(api.DoubleTypeInContext(context()))

    @staticmethod
    def pointer(space: int = 0) -> "Type":
        return Type(api.PointerTypeInContext(context(), space))

    @staticmethod
    def function(result: "Type", parameters: Sequence["Type"], *, variadic: bool = False) -> "Type":
        return Type(api.FunctionType(result, *array(parameters), variadic))

    @staticmethod
    def structure(members: Sequence["Type"], *, packed: bool = False) -> "Type":
        return Type(api.StructTypeInContext(context(), *array(members), packed))

    def times(self, count: int) -> "Type":
        """An array of this type."""
        return Type(api.ArrayType2(self, count))

    @property
    def kind(self) -> TypeKind:
        return TypeKind(api.GetTypeKind(self))

    @property
    def bits(self) -> int:
        return api.GetIntTypeWidth(self)

    @property
    def space(self) -> int | None:
        """The address space, if this is a pointer."""
        return api.GetPointerAddressSpace(self) if self.kind is TypeKind.POINTER else None

    @property
    def element(self) -> "Type":
        """That of an array or a vector. Any other type is its own single element."""
        return Type(api.GetElementType(self)) if self.kind in (TypeKind.ARRAY, TypeKind.VECTOR) else self

    @property
    def count(self) -> int:
        """The elements of an array or a vector, or the members of a structure."""
        counters = {
            TypeKind.ARRAY: api.GetArrayLength2, TypeKind.VECTOR: api.GetVectorSize,
            TypeKind.STRUCT: api.CountStructElementTypes,
        }  # fmt: skip
        return counters[self.kind](self) if self.kind in counters else 1

    def member(self, index: int) -> "Type":
        return Type(api.StructGetTypeAtIndex(self, index)) if self.kind is TypeKind.STRUCT else self.element

    @property
    def result(self) -> "Type":
        return Type(api.GetReturnType(self))

    @property
    def parameters(self) -> list["Type"]:
        return list(map(Type, filled(lambda to: api.GetParamTypes(self, to), api.CountParamTypes(self))))

    @property
    def variadic(self) -> bool:
        return bool(api.IsFunctionVarArg(self))

    def mapped(self, change: Callable[["Type"], "Type"]) -> "Type":
        """This type with `change` applied to each scalar in it."""
        match self.kind:
            case TypeKind.ARRAY:
                return self.element.mapped(change).times(self.count)
            case TypeKind.VECTOR:
                return Type(api.VectorType(change(self.element), self.count))
            case TypeKind.STRUCT:
                old = [self.member(index) for index in range(self.count)]
                new = [member.mapped(change) for member in old]
                return self if new == old else Type.structure(new, packed=api.IsPackedStruct(self))
            case TypeKind.FUNCTION:
                parameters = [parameter.mapped(change) for parameter in self.parameters]
                return Type.function(self.result.mapped(change), parameters, variadic=self.variadic)
        return change(self)

    def __str__(self) -> str:
        return decoded(api.PrintTypeToString(self))
