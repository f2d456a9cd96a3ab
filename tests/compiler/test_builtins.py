"""The built-in library is complete, and a kernel pays only for the pieces that it uses."""

import re

import pytest

from vortex_hdl.compiler import builtins
from vortex_hdl.compiler.opencl import EXTENSIONS, FEATURES
from vortex_hdl.tools.toolsets import LLVM

# What belongs to the launch of a kernel. A size has 64 bits in `spir64`, until it is narrowed.
ELSEWHERE = re.compile(
    r"get_(?!image)|.*(barrier|fence|group|_size)|prefetch|printf|to_(global|local|private)"
)


def clang(target, standard, features, *arguments):
    enabled = ",".join(["-all", *(f"+{name}" for name in [*EXTENSIONS, *FEATURES, *features])])
    flags = [
        "--no-default-config",
        f"--target={target}",
        f"-cl-std={standard}",
        "-Xclang",
        f"-cl-ext={enabled}",
    ]
    # For `spir`, clang's header turns on every extension that it knows, unless told not to.
    return LLVM.run("clang", [*flags, "-U__SPIR__", "-w", *arguments]).stdout


def signatures(ir, keyword):
    """Each function's result and parameters, with the attributes that the calling convention depends on."""
    found = re.findall(rf"^{keyword} .*?spir_func (.*?) @(_Z\w+)\((.*)\)", ir, re.MULTILINE)
    return {
        name: re.sub(r"noundef|%\w+| ", "", f"{result}({parameters})") for result, name, parameters in found
    }


@pytest.fixture(scope="module")
def listings():
    return {
        piece: LLVM.run("llvm-link", ["-S", piece]).stdout
        for piece in builtins.build_all(optional_types=True)
    }


@pytest.mark.parametrize(
    ("target", "standard", "features"),
    [
        ("spir", "CL1.2", []),
        ("spir", "CL3.0", []),
        ("spir64", "CL3.0", ["__opencl_c_generic_address_space"]),
    ],
)
def test_every_overload_that_clang_declares_is_defined(tmp_path, listings, target, standard, features):
    source = tmp_path / "calls.cl"
    source.write_text("#include <opencl-c.h>\n")
    tree = clang(target, standard, features, "-cl-no-stdinc", "-fsyntax-only", "-Xclang", "-ast-dump", source)
    calls = []
    for name, parameters in re.findall(r"^.-FunctionDecl .*? (\w+) '[^(']*\((.*?)\)'", tree, re.MULTILINE):
        # The dot products of bytes are beside the matrix unit's functions, and are tested with those.
        of_bytes = name.startswith("dot_") or (name == "dot" and "char" in parameters)
        if not (ELSEWHERE.match(name) or of_bytes) and "_depth_t" not in parameters:
            types = parameters.split(", ")
            formal = ", ".join(f"{kind} p{index}" for index, kind in enumerate(types))
            actual = ", ".join(f"p{index}" for index in range(len(types)))
            calls.append(f"void call_{len(calls)}({formal}) {{ {name}({actual}); }}\n")
    # The compiler has a few overloads that the header lacks, which a literal operand chooses.
    calls += [
        call.replace("call_", "literal_").replace("(p0, p1", "(p0, 1")
        for call in calls
        if "atomic_fetch_" in call and target == "spir"
    ]
    source.write_text("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" + "".join(calls))
    declared = signatures(
        clang(target, standard, features, "-O0", "-S", "-emit-llvm", source, "-o", "-"), "declare"
    )
    assert len(declared) > 9000

    # Each must be in the very piece that its name leads to.
    pieces = {builtins._piece_of(name) for name in declared} - {None}
    defined = {piece: signatures(listings[builtins._built(*piece)], "define") for piece in pieces}
    missing = [
        name for name in declared if defined.get(builtins._piece_of(name), {}).get(name) != declared[name]
    ]
    assert missing == []


def test_no_piece_needs_another_or_shows_a_name_of_its_own(listings):
    for ir in listings.values():
        assert re.findall(r"^declare .*? @(?!llvm\.|__vx_)(\w+)", ir, re.MULTILINE) == []
        assert re.findall(r"^define (?!internal).*? @(?!_Z)(\w+)", ir, re.MULTILINE) == []


def test_only_the_pieces_that_are_needed_are_built(monkeypatch, tmp_path):
    monkeypatch.setenv(LLVM.setting, str(LLVM.directory()))
    monkeypatch.setenv("VORTEX_HDL_HOME", str(tmp_path))
    pieces = builtins.bitcode_for(["_Z3minii", "_Z5clampDv4_iii", "_Z3minff", "_Z13get_global_idj"])
    assert len(pieces) == 2
    assert sorted(tmp_path.rglob("*.bc")) == sorted(pieces)


@pytest.mark.parametrize(
    "symbol", ["", "sinf", "_Z", "_Z3sin", "_Z99sinf", "_Z3sini", "_Z6helperf", "_Z9999"]
)
def test_other_symbols_need_nothing(symbol):
    assert builtins.bitcode_for([symbol]) == []
