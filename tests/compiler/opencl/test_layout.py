import re

from vortex_hdl.compiler import opencl
from vortex_hdl.compiler.opencl.ir import Module
from vortex_hdl.compiler.opencl.layout import layout_of, leading_type

TYPES = [
    "uchar3", "long16", "struct { char a; float3 b; short c; }", "struct { short a[3][5]; global int *b; }",
    "struct __attribute__((packed)) { char a; long b; }",
    "union { char a[9]; long b; }", "struct { struct { char a; int b; } inner[3]; char c; }",
    "struct { char a __attribute__((aligned(64))); }",
]  # fmt: skip


def test_sizes_agree_with_clang_s():
    source = "".join(
        f"typedef {text} t{i}; constant t{i} v{i} = {{}}; constant int s{i} = sizeof(t{i});\n"
        for i, text in enumerate(TYPES)
    )
    module = Module(opencl.compile_source(source).payload.decode())
    for index in range(len(TYPES)):
        variable, size = (module.variables[f"{kind}{index}"].partition("constant ")[2] for kind in "vs")
        assert layout_of(leading_type(variable), module.types).size == int(re.match(r"i32 (\d+)", size)[1])
