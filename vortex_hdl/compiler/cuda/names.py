"""The functions through which CUDA's headers reach the launch and the hardware. See vortex/warps.h."""

from ..llvm import Function, Module, Type, Value

LOCAL_ID, LOCAL_SIZE, RANK, LANE = (
    "_Z12get_local_idj",
    "_Z14get_local_sizej",
    "__cuda_thread_rank",
    "__cuda_lane",
)
THREAD_IDS = (LOCAL_ID, RANK, LANE)
BLOCK_IDS = ("_Z12get_group_idj", LOCAL_SIZE, "_Z14get_num_groupsj")

BARRIER = "_Z7barrierj"
#: The header asks this, and then either exchanges through memory between meetings, or uses the last three.
IS_NATIVE, MEET = "__cuda_is_native", "__cuda_meet"
NATIVE_MEET, NATIVE_SHUFFLE, NATIVE_BALLOT = NATIVE_STOPS = tuple(
    f"__cuda_native_{name}" for name in ("meet", "shuffle", "ballot")
)
POSTED_WORDS, POSTED_VOTES = "__cuda_posted_words", "__cuda_posted_votes"


def is_call(instruction: Value, *names: str) -> bool:
    return instruction.callee is not None and instruction.callee.name in names


def declared(module: Module, name: str, result: Type, *parameters: Type) -> Function:
    function = module.find(name) or module.add_function(name, Type.function(result, parameters))
    function.attributes().add("convergent", "nounwind")
    return function
