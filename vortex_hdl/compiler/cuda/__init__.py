"""The front end for CUDA and HIP.

Each source file gives a *unit* of device code, which travels inside its host object. The units of a program
are linked together, through the lowering that OpenCL uses.
"""

import pickle
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...config import Config
from ...tools.cache import cached, digest, digest_sources
from ..hints import Hints
from ..llvm.process import run_with_llvm
from ..lowering import linker
from ..lowering.binary import Binary, Kind
from ..lowering.library import fingerprint
from .adapting import FAILED_ASSERTION, HEAP, Exports, adapt
from .folding import SUFFIX as FOLDED
from .folding import WARP_SIZE
from .parameters import Parameters
from .units import Unit

__all__ = [
    "FAILED_ASSERTION",
    "FOLDED",
    "HEAP",
    "WARP_SIZE",
    "Exports",
    "Parameters",
    "Program",
    "Unit",
    "link",
]


@dataclass(frozen=True)
class Program:
    binary: Binary
    #: By the name of a kernel in the binary.
    parameters: dict[str, Parameters]
    exports: dict[Unit, Exports]


def link(units: Sequence[Unit], lanes: int = Config().threads, hints: Hints = Hints.NONE) -> Program:
    """For GPUs with so many `lanes`. A build links for those of the default shape."""
    # In whatever order they come, so that a run finds in the cache what the build has linked.
    units, lanes = sorted(set(units)), 0 if hints else lanes

    def build(entry: Path) -> None:
        (entry / "adapted").write_bytes(pickle.dumps(run_with_llvm(adapt, units, lanes, hints)))

    key = digest(
        fingerprint(),
        digest_sources(Path(__file__).parent),
        str((lanes, hints)),
        *(unit.to_bytes() for unit in units),
    )
    bitcode, parameters, exports = pickle.loads(
        (cached("cuda-programs", key, build) / "adapted").read_bytes()
    )
    return Program(
        linker.link([Binary(Kind.OBJECT, bitcode)], hints=hints),
        parameters,
        dict(zip(units, exports, strict=True)),
    )
