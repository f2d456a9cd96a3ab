"""The timing of `sim/dram`, for a testbench in Python."""

from collections.abc import Sequence
from ctypes import CDLL, POINTER, c_bool, c_uint32, c_uint64
from functools import cache

from ...files import PathLike, bundled
from ...model.library import Native, load_library
from .part import cxx_struct, find_dram


@cache
def _library() -> CDLL:
    return load_library("the DRAM's timing", bundled("sim") / "dram", {"dram_part.h": cxx_struct()})


def dram_words(memory: PathLike) -> list[int]:
    """Describes a preset or a file, as `--memory` names it. The fixed memory has no words."""
    return part.words() if (part := find_dram(memory)) else []


class DramTiming:
    """The class `Dram` of `dram.h`, which describes the methods. `words` come from `dram_words`."""

    def __init__(self, words: Sequence[int]) -> None:
        self._call = Native(_library(), "dram", (c_uint32 * len(words))(*words)).call

    def tick(self) -> None:
        self._call("tick")

    def ready(self) -> bool:
        return self._call("ready", returns=c_bool)

    def read(self, address: int, size: int) -> None:
        self._call("read", c_uint32(address), size)

    def write(self, address: int, mask: int) -> None:
        self._call("write", c_uint32(address), c_uint64(mask))

    def answering(self) -> bool:
        return self._call("answering", returns=c_bool)

    def take_answer(self) -> int:
        return self._call("take_answer", returns=c_uint64)

    def writing(self) -> bool:
        return self._call("writing", returns=c_bool)

    def flush(self) -> bool:
        return self._call("flush", returns=c_bool)

    def events(self) -> dict[str, int]:
        hits, misses, refreshes = self._call("events", returns=POINTER(c_uint64))[:3]
        return {"dram_row_hits": hits, "dram_row_misses": misses, "dram_refreshes": refreshes}
