"""Names that LLVM writes to assembly, but cannot read back."""

from .llvm import Function, Module


def call_by_ascii_names(module: Module) -> list[Function]:
    """Its assembler takes a name in quotes everywhere but in a call. Returns the functions so named."""
    functions = [function for function in module.functions if not function.name.isascii()]
    for number, function in enumerate(functions):
        stand_in = module.add_function(f".Lspelled{number}", function.contents)
        module.add_assembly(f'.set {stand_in.name}, "{function.name}"')
        for call in function.calls:
            call.set_operand(len(call.operands) - 1, stand_in)
    return functions
