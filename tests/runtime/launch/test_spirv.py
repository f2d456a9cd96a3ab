"""Clang makes the modules, so that these tests need no SYCL compiler."""

import struct

import numpy as np
import pytest

from tests.runtime.launch.sources import ARGUMENTS, KERNELS, RANGES
from tests.runtime.launch.test_arguments import RECORD
from tests.runtime.launch.test_ranges import expected_ids
from vortex_hdl import CompileError, InputError
from vortex_hdl.compiler.opencl import link, spirv, translate_spirv
from vortex_hdl.tools.toolsets import LLVM

SOURCE_OPCODE = 3
COLLECTIVES = KERNELS / "collectives.cl"
EXTENSIONS = "EXT_relaxed_printf_string_address_space", "INTEL_subgroups", "KHR_uniform_group_instructions"
FLAGS = ["-mllvm", "-spirv-ext=" + ",".join(f"+SPV_{name}" for name in EXTENSIONS)]


@pytest.fixture(scope="module", params=[32, 64])
def module_of(request, tmp_path_factory):
    directory = tmp_path_factory.mktemp("spirv")

    def compiled(source):
        if isinstance(source, str):
            (directory / "text.cl").write_text(source)
            (directory / "text.spv").unlink(missing_ok=True)
            source = directory / "text.cl"
        output = directory / f"{source.stem}.spv"
        if not output.exists():
            LLVM.run(
                "clang",
                [
                    f"--target=spirv{request.param}v1.4",
                    "-cl-std=CL2.0",
                    "-O0",
                    "-c",
                    *FLAGS,
                    source,
                    "-o",
                    output,
                ],
            )
        return output.read_bytes()

    compiled.pointer_bytes = request.param // 8
    return compiled


def test_work_item_functions(device, module_of):
    out, range_ = np.zeros((120, 32), np.uint32), ((4, 3, 10), (2, 3, 5))
    device.launch(module_of(RANGES), "ids_in_groups", *range_, out, offset=(1, 2, 3))
    assert out.tolist() == expected_ids((1, 2, 3), *range_)


def test_structures_by_value(device, module_of):
    value, out = np.array((3, -(2**40), (1, 2, 3), (10, 20)), RECORD), np.zeros(2, RECORD)
    device.launch(module_of(ARGUMENTS), "structure", 2, None, out, 2, value[()], 50)
    assert (out["big"].tolist(), out["pair"].tolist()) == ([-(2**40)] * 2, [[110, 20], [10, 121]])


def test_local_memory_copies_and_atomics(device, module_of):
    values, totals = np.random.default_rng(2).integers(0, 256, 240, np.uint32), np.zeros(16, np.uint32)
    device.launch(module_of(COLLECTIVES), "histogram", 240, 80, values, totals, 320)
    np.testing.assert_array_equal(totals, np.bincount(values % 16))


def test_printf(device, module_of):
    module = module_of('kernel void k(int x) { printf("%d %ld\\n", x, (long)x << 32); }')
    assert device.launch(module, "k", 1, 1, -1).console == "-1 -4294967296\n"


@pytest.mark.parametrize(("shape", "size"), [("default", 3), ("default", 29), ("tiny", 75)])
def test_algorithms_over_whole_groups(devices, module_of, shape, size):
    x = np.random.default_rng(size).integers(-90, 90, (3, size), np.int32)
    x[1, size // 2] = 99
    out = np.zeros((3, size, 7), np.int64)
    devices(shape).launch(module_of(COLLECTIVES), "collect", x.size, size, x, out)
    for row, results in zip(x.astype(np.int64), out, strict=True):
        expected = row.sum() << 20, np.maximum.accumulate(row), row.cumsum() - row, row.min(), row[-2]
        np.testing.assert_array_equal(results.T, np.broadcast_arrays(*expected, 99 in row, 99 not in row))


def test_the_shuffles_and_reductions_of_sycl(device, module_of):
    out, ids = np.zeros((16, 6), np.int64), np.arange(16)
    device.launch(module_of(KERNELS / "extensions.cl"), "exchange", 16, 16, out)
    first, lane = ids & 8, ids & 7
    down, up = first + (lane + 3) % 8 + 100 * (lane > 4), first + (lane - 2) % 8 + 100 * (lane < 2)
    expected = [-(first + 3), (ids ^ 5) << 33, down, up, [256] * 16, np.bitwise_xor.accumulate(ids)]
    np.testing.assert_array_equal(out.T, expected)


def test_a_module_need_not_name_its_source_language(device, module_of):
    """Those of DPC++ do not."""
    words = np.frombuffer(module_of(COLLECTIVES), np.uint32)
    start = next(at for at, opcode, _ in spirv._instructions(words.tolist()) if opcode == SOURCE_OPCODE)
    module, out = (
        np.delete(words, range(start, start + (words[start] >> 16))).tobytes(),
        np.zeros(3, np.int32),
    )
    device.launch(module, "spaces", 1, 1, out, 4)
    assert out.tolist() == [100, 10, 1]


def test_a_generic_pointer_knows_its_space(device, module_of):
    out = np.zeros(3, np.int32)
    device.launch(module_of(COLLECTIVES), "spaces", 1, 1, out, 4)
    assert out.tolist() == [100, 10, 1]


def test_pointers_in_memory_keep_the_module_s_width(device, module_of):
    a, b, table = np.array([1, 0], np.int32), np.zeros(2, np.int32), np.zeros(8, np.int32)
    device.launch(module_of(COLLECTIVES), "pointers", 1, 1, a, b, table)
    width = module_of.pointer_bytes
    assert (b[1], table[3 * width // 4]) == (4 * width, 7)


def test_a_pointer_keeps_its_upper_half_through_a_copy_and_a_cast(device, module_of):
    module = module_of("""
        typedef struct { global char *pointer; } Holder;
        kernel void k(global Holder *holders, global size_t *number) {
            holders[1].pointer = holders[0].pointer + 5;
            *number = (size_t)holders[1].pointer;
        }
    """)
    word = np.dtype(f"u{module_of.pointer_bytes}")
    pointer = 0x7F12_3456_7890 % (1 << 8 * word.itemsize)
    holders, number = np.array([pointer, 0], word), np.zeros(1, word)
    device.launch(module, "k", 1, 1, holders.view(np.uint8), number.view(np.uint8))
    assert (holders.tolist(), number.tolist()) == ([pointer, pointer + 5], [pointer + 5])


def difference_module(address_bits, bits):
    """Clang makes no OpPtrDiff. This is `k(global intN *out, int i) { out[1] = out + i - out; }`."""
    void, int32, pointer, signature, one, kernel, out, i, label, moved, gap, place, narrow = range(1, 14)
    number = int32 if bits == 32 else narrow
    instructions = [
        *[(17, capability) for capability in (4, 6, 11, 22, 39)],  # Addresses, Kernel, Int64, Int16, Int8
        (14, address_bits // 32, 2),  # OpMemoryModel
        (15, 6, kernel, ord("k")),  # OpEntryPoint
        (19, void),  # OpTypeVoid
        *{(21, int32, 32, 0), (21, number, bits, 0)},  # OpTypeInt
        (32, pointer, 5, number),  # OpTypePointer
        (33, signature, void, pointer, int32),  # OpTypeFunction
        (43, int32, one, 1),  # OpConstant
        (54, void, kernel, 0, signature),  # OpFunction
        (55, pointer, out),  # OpFunctionParameter
        (55, int32, i),
        (248, label),  # OpLabel
        (67, pointer, moved, out, i),  # OpPtrAccessChain
        (403, number, gap, moved, out),  # OpPtrDiff
        (67, pointer, place, out, one),
        (62, place, gap),  # OpStore
        (253,),  # OpReturn
        (56,),  # OpFunctionEnd
    ]
    words = [0x0723_0203, 0x1_0400, 0, narrow + 1, 0]
    for opcode, *operands in instructions:
        words += [len(operands) + 1 << 16 | opcode, *operands]
    return np.array(words, np.uint32).tobytes()


@pytest.mark.parametrize("address_bits", [32, 64])
@pytest.mark.parametrize("bits", [8, 16, 32, 64])
def test_a_difference_of_pointers_has_the_width_of_its_type(device, address_bits, bits):
    for distance in 5, -3:
        out = np.full(10, 77, f"i{bits // 8}")
        device.launch(difference_module(address_bits, bits), "k", 1, 1, out, distance)
        assert out.tolist() == [77, distance] + [77] * 8


def test_program_scope_variables_last_from_launch_to_launch(device, module_of):
    module = module_of("global int count = 5; kernel void k(global int *x) { *x = ++count; }")
    x = np.zeros(1, np.int32)
    for expected in 6, 7:
        device.launch(module, "k", 1, 1, x)
        assert x[0] == expected
        device.launch("kernel void other(global int *x) { *x = 0; }", "other", 1, 1, x)


def test_specialization_constants_replace_their_defaults(device, module_of):
    data = module_of("""
        __attribute__((overloadable)) long __spirv_SpecConstant(int, long);
        __attribute__((overloadable)) bool __spirv_SpecConstant(int, bool);
        kernel void k(global long *x) { *x = __spirv_SpecConstant(5, 3L) + __spirv_SpecConstant(6, (bool)0); }
    """)
    assert spirv.specialization_sizes(data) == {5: 8, 6: 1}
    launcher = device.launcher
    address = launcher.heap.allocate(8)
    for constants, expected in ({}, 3), ({5: struct.pack("<q", -(2**40)), 6: b"\1"}, 1 - 2**40):
        launcher.start(link([translate_spirv(data, "", constants)]), "k", 1, 1, [address]).wait()
        assert struct.unpack("<q", device.read(address, 8)) == (expected,)
    with pytest.raises(InputError, match="no specialization constant 5 of 4 bytes"):
        translate_spirv(data, "", {5: bytes(4)})


def test_a_capability_that_the_device_lacks_is_named(module_of):
    data, needs_pipes = module_of(RANGES), struct.pack("<HHI", 17, 2, 17)
    with pytest.raises(CompileError, match="needs Pipes"):
        translate_spirv(data[:20] + needs_pipes + data[20:])


def test_a_module_may_use_double_half_and_64_bit_atomics(device, module_of):
    data = module_of("""
        #pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void k(global double *x, global half *h, global long *count) {
            size_t i = get_global_id(0);
            x[i] = work_group_reduce_add(sqrt(x[i])) + exp2(h[i]);
            atom_add(count, 1L << 40);
        }""")
    arrays = [np.array([1, 4, 9, 2.0**-80]), np.arange(4, dtype=np.float16), np.zeros(1, np.int64)]
    # The module does not say what its pointers point to.
    device.launch(data, "k", 4, 4, *(array.view(np.uint8) for array in arrays))
    assert (arrays[0].tolist(), arrays[2][0]) == ([6 + 2**-40 + 2**n for n in range(4)], 4 << 40)


def test_a_malformed_module_is_a_build_error(module_of):
    data = module_of(RANGES)
    unknown_instruction = struct.pack("<I", 1 << 16 | 0xFFF0)
    for damaged in data[:9], data[:24], data[:20] + bytes(8), data[:20] + unknown_instruction + data[20:]:
        with pytest.raises(CompileError, match=r"truncated|malformed"):
            translate_spirv(damaged)
    with pytest.raises(InputError, match="not SPIR-V"):
        translate_spirv(b"kernel void k() {}")
