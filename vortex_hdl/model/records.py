"""What Python and the model's C++ hand each other. `tables` declares the same structures for C++."""

from ctypes import CFUNCTYPE, POINTER, Structure, c_bool, c_int32, c_uint8, c_uint32, c_uint64
from typing import Any

PAGE_BYTES = 4096


def fields(names: str, kind: Any = c_uint32) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


#: Takes an access's address and size. If it is within bounds, gives the ends of a range around it that is.
FindSpan = CFUNCTYPE(c_bool, c_uint32, c_uint32, POINTER(c_uint32), POINTER(c_uint32))


class Settings(Structure):
    _fields_ = [
        *fields("cores warps threads local_memory_bytes barriers ipdom_depth matrix_unit"),
        *fields("start_address argument stack_check stack_top stack_stride"),
        ("find_span", FindSpan),
    ]


class SoftFloat(Structure):
    """Functions and variables of Berkeley SoftFloat. Its `float32_t` is passed as a word is."""

    _fields_ = [
        *fields("f32_add f32_sub f32_mul f32_div", CFUNCTYPE(c_uint32, c_uint32, c_uint32)),
        *fields("f32_eq f32_le f32_lt", CFUNCTYPE(c_bool, c_uint32, c_uint32)),
        *fields("f32_sqrt ui32_to_f32", CFUNCTYPE(c_uint32, c_uint32)),
        *fields("f32_to_i32 f32_to_ui32", CFUNCTYPE(c_uint32, c_uint32, c_uint8, c_bool)),
        ("f32_mulAdd", CFUNCTYPE(c_uint32, c_uint32, c_uint32, c_uint32)),
        ("i32_to_f32", CFUNCTYPE(c_uint32, c_int32)),
        *fields("softfloat_roundingMode softfloat_exceptionFlags", POINTER(c_uint8)),
    ]


class MachineState(Structure):
    _fields_ = [
        *fields("cycles warp_instructions thread_instructions", c_uint64),
        *fields("running_warps faulted has_exit_word exit_word"),
    ]


class Printed(Structure):
    _fields_ = fields("core warp lane value")


class Halt(Structure):
    """The instruction that stopped a core. `stray_bytes` is the size of a store that was out of bounds."""

    _fields_ = fields("cause core warp lane pc value global_pointer stray_bytes")


class LiveWarp(Structure):
    _fields_ = fields("core warp wait pc mask mode barrier barrier_count")


RECORDS = (Settings, SoftFloat, MachineState, Printed, Halt, LiveWarp)
