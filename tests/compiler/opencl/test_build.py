import pytest

from vortex_hdl import CompileError, InputError
from vortex_hdl.compiler import opencl
from vortex_hdl.compiler.lowering import binary
from vortex_hdl.compiler.opencl import Binary, Kind, Space
from vortex_hdl.tools.toolsets import LLVM, Toolset

TRIVIAL = "kernel void k(global int *x) { *x = 1; }"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("kernel void k() {\n  oops\n}", r"program\.cl:2:3: error: .*'oops'"),
        ("kernel void k(global half *x) { *x += *x; }", "half"),
        ("int absent(int); kernel void k(global int *x) { *x = absent(1); }", "kernel k uses absent, which"),
        (
            "__attribute__((overloadable)) int sin(int, int);"
            "kernel void k(global int *x) { *x = sin(1, 2); }",
            r"uses sin \(_Z3sinii\)",
        ),
        ("extern constant int table[]; kernel void k(global int *x) { *x = table[1]; }", "uses table"),
        (
            "typedef struct { char c[5000]; } big; kernel void k(big b) {}",
            "5,000 bytes, and the limit is 4,096",
        ),
        (b"\x7fELF\xff\0\1", "error"),
    ],
)
def test_a_build_error_names_its_cause(source, message):
    with pytest.raises(CompileError, match=message):
        opencl.build(source)


@pytest.mark.parametrize(
    "options", ["-D", "-fplugin=x.so", "-o out", "-Wl,-x", "@file", "-cl-std=CL9", '-D "open', "-D\0"]
)
def test_a_bad_option_is_no_build_error(options):
    with pytest.raises(InputError):
        opencl.build(TRIVIAL, options)


def test_opencl_c_2_is_refused():
    with pytest.raises(CompileError, match=r"CL2\.0 is not supported"):
        opencl.build(TRIVIAL, "-cl-std=CL2.0")


def test_warnings_are_logged_and_can_be_silenced_or_fatal():
    source = f"#warning mind the gap\n{TRIVIAL}"
    assert all("mind the gap" in opencl.build(source).log for _ in range(2))
    assert opencl.build(source, "-w").log == ""
    with pytest.raises(CompileError, match="mind the gap"):
        opencl.build(source, "-Werror")


@pytest.mark.parametrize(("options", "version"), [("", 120), ("-cl-std=CL1.1", 110), ("-cl-std=CL3.0", 300)])
def test_the_macros_say_what_the_device_has(options, version):
    present = [*opencl.EXTENSIONS, *(opencl.FEATURES if version == 300 else ()), "__ENDIAN_LITTLE__"]
    absent = ["__opencl_c_generic_address_space", "__opencl_c_pipes", "cl_khr_subgroup_ballot", "FP_FAST_FMA"]
    conditions = [f"!defined({name})" for name in present] + [f"defined({name})" for name in absent]
    conditions += ["__OPENCL_VERSION__ != 300", f"__OPENCL_C_VERSION__ != {version}"]
    source = "".join(f"#if {condition}\n#error {condition}\n#endif\n" for condition in conditions)
    assert opencl.compile_source(source, options).log == ""


def test_a_kernel_s_signature_and_sizes_are_recorded():
    kernels = opencl.build("""
        typedef struct { char c; long l; } pair;
        __attribute__((reqd_work_group_size(4, 2, 1), vec_type_hint(uint4)))
        kernel void k(global const volatile float *restrict a, char b, pair c, local int *d, constant uint *e,
                      float3 f) {
            local short s[5];
            local float4 v;
            volatile int array[100];
            s[b] = v.x = array[b];
        }
        kernel void größe() {}
    """).kernels
    kernel = kernels["k"]
    assert [(each.name, each.kind, each.type_name, each.offset, each.size) for each in kernel.arguments] == [
        ("a", Space.GLOBAL, "float*", 0, 4), ("b", Space.VALUE, "char", 4, 1),
        ("c", Space.VALUE, "pair", 8, 16), ("d", Space.LOCAL, "int*", 24, 4),
        ("e", Space.CONSTANT, "uint*", 28, 4), ("f", Space.VALUE, "float3", 32, 16),
    ]  # fmt: skip
    assert set(kernel.arguments[0].qualifiers) == {"const", "volatile", "restrict"}
    assert kernel.attributes == "reqd_work_group_size(4,2,1) vec_type_hint(uint4)"
    assert (kernel.required_group_size, kernel.local_bytes, kernel.cooperative) == ((4, 2, 1), 26, True)
    assert 400 <= kernel.private_bytes < 700
    other = kernels["größe"]
    assert (other.local_bytes, other.private_bytes, other.cooperative) == (0, 0, False)


def test_a_program_may_have_no_kernels():
    assert opencl.build("").kernels == {}


def test_a_second_build_runs_no_tool(monkeypatch):
    first = opencl.build(TRIVIAL)
    monkeypatch.delattr(Toolset, "run")
    assert not hasattr(LLVM, "run") and opencl.build(TRIVIAL) == first


def test_a_change_to_an_included_file_is_seen(tmp_path):
    directory = tmp_path / "with spaces é"
    directory.mkdir()
    for name in "first", "second":
        (directory / "name.h").write_bytes(f"\ufeff#define NAME {name}\r\n".encode())
        assert list(
            opencl.build('#include "name.h"\nkernel void NAME() {}', f'-I "{directory}"').kernels
        ) == [name]


def test_objects_link_through_a_library():
    helper = opencl.compile_source(
        "#include <a/b.h>\nint helper() { return B; }", "", {"a/b.h": "#define B 1"}
    )
    user = opencl.compile_source("int helper(); kernel void k(global int *x) { *x = helper(); }")
    library = opencl.link([Binary.from_bytes(helper.to_bytes())], "-create-library")
    assert library.kind is Kind.LIBRARY and list(opencl.link([user, library]).kernels) == ["k"]
    with pytest.raises(CompileError, match=r"helper.*multiply defined"):
        opencl.link([user, library, helper])
    with pytest.raises(InputError, match="relative path"):
        opencl.compile_source("#include <b.h>", "", {"../b.h": ""})


def test_a_binary_survives_storage_and_damage_is_noticed(monkeypatch):
    program = opencl.build(TRIVIAL)
    data = program.to_bytes()
    assert Binary.from_bytes(data) == program
    for damaged in b"", data[:10], data[:-1], data[:100] + b"?" + data[101:], program.payload:
        with pytest.raises(InputError):
            Binary.from_bytes(damaged)
    monkeypatch.setattr(binary, "_FORMAT", 0)
    with pytest.raises(InputError, match="another version"):
        Binary.from_bytes(data)
