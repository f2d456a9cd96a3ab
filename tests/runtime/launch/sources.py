from pathlib import Path

KERNELS = Path(__file__).parent / "kernels"
RANGES, GROUPS, ARGUMENTS, FLOW, SUB_GROUPS, PRINTING, FAULTS = (
    KERNELS / f"{name}.cl"
    for name in ("ranges", "groups", "arguments", "flow", "sub_groups", "printing", "faults")
)
