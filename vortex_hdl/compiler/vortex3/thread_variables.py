"""`thread_local` variables. The lowering has another use for tp, so they lie in the kernel's stack frame."""

from ...config import align
from ...errors import CompileError
from ..llvm import Builder, Function, Module, Type, Value
from ..llvm.api import api
from ..lowering.symbols import reached
from .instructions import firmware

_ADDRESS, _COPY = "llvm.threadlocal.address.p0", "llvm.memcpy.p0.p0.i32"
_GET, _SET = "__thread_variables", "__set_thread_variables"
_ALIGNMENT = 16


class ThreadVariables:
    """Each variable itself stays, and holds the value with which every thread starts."""

    def __init__(self, module: Module) -> None:
        self._module, self._size, self._alignment = module, 0, _ALIGNMENT
        self._offsets: dict[Value, int] = {}
        address = module.find(_ADDRESS)
        for call in address.calls if address else ():
            builder = Builder(call)
            start = builder.call(firmware(module, _GET, Type.pointer()))
            call.replace(builder.offset(start, self._place(call.operand(0))))

    def provide(self, kernel: Function) -> None:
        module, pointer = self._module, Type.pointer()
        if not any(symbol.name == _GET for symbol in reached(kernel)):
            return
        builder = Builder(kernel.blocks[0].first)
        block = builder.alloca(Type.integer(8).times(self._size))
        block.set_alignment(self._alignment)
        copy = module.find(_COPY) or module.add_function(
            _COPY, Type.function(Type.void(), [pointer, pointer, Type.integer(), Type.integer(1)])
        )
        for variable, offset in self._offsets.items():
            size = Value.integer(module.size_of(variable.contents))
            builder.call(copy, builder.offset(block, offset), variable, size, Value.integer(0, 1))
        builder.call(firmware(module, _SET, Type.void(), pointer), block)

    def _place(self, variable: Value) -> int:
        if not variable.is_defined:
            raise CompileError(f"No source defines the thread-local variable {variable.name}")
        if variable not in self._offsets:
            alignment = variable.alignment or self._module.alignment_of(variable.contents)
            self._offsets[variable] = align(self._size, alignment)
            self._size = self._offsets[variable] + self._module.size_of(variable.contents)
            self._alignment = max(self._alignment, alignment)
            api.SetThreadLocalMode(variable, 0)
            api.SetGlobalConstant(variable, True)
        return self._offsets[variable]
