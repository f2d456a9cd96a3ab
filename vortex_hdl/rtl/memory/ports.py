"""How the parts of the memory system talk to each other."""

from amaranth.lib import data, enum, stream, wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, Sizes, log2
from ...isa.instructions import AtomicOp
from ..lanes.ports import Destination
from ..lib.items import Items


class FillResponse(wiring.Signature):
    """A stream of the beats of requested lines, in order. On the `last` beat, `error` covers the line."""

    def __init__(self, config: Config) -> None:
        bus_bytes = Sizes(config).bus_bytes
        super().__init__({
            "valid": Out(1),
            "ready": In(1),
            "beat": Out(log2(config.line_bytes // bus_bytes)),
            "last": Out(1),
            "error": Out(1),
            "words": Out(32).array(bus_bytes // 4),
        })  # fmt: skip


class FillPort(wiring.Signature):
    """Requests for the lines at byte addresses, and their answers."""

    def __init__(self, config: Config) -> None:
        super().__init__({"request": Out(stream.Signature(32)), "response": In(FillResponse(config))})


class LineRequest(data.StructLayout):
    """A read of the line at `address`, or a write to the segment there: as many words as there are banks.

    After a request with `lock`, no other client is served until this one has sent a write without it, if only
    with no `mask`.
    """

    def __init__(self, config: Config) -> None:
        super().__init__({"address": 32, "write": 1, "lock": 1, "mask": 4 * Sizes(config).banks})


class LinePort(wiring.Signature):
    """Reads of lines and writes of segments. `words` are the data of a write, and go with the request."""

    def __init__(self, config: Config) -> None:
        super().__init__({
            "request": Out(stream.Signature(LineRequest(config))),
            "words": Out(32).array(Sizes(config).banks),
            "response": In(FillResponse(config)),
        })  # fmt: skip


class Snoop(wiring.Signature):
    """A write to a segment of global memory, by any core."""

    def __init__(self, config: Config) -> None:
        super().__init__({"valid": Out(1), "address": Out(32), "mask": Out(4 * Sizes(config).banks)})


class Stacks(wiring.Signature):
    """The launch registers that describe the stacks. `within` is `stride` less one."""

    def __init__(self) -> None:
        super().__init__({
            "top": Out(32), "bottom": Out(32), "size": Out(32), "stride": Out(32), "within": Out(32),
            "check": Out(1),
        })  # fmt: skip


#: Where a lane's address lies, if not in ordinary global memory. A `null` address is uncached too.
SPACE = data.StructLayout({"local": 1, "uncached": 1, "null": 1})


class Kind(enum.Enum, shape=3):
    LOAD = 0
    STORE = 1
    FENCE = 2
    ATOMIC = 3
    PREFETCH = 4


class Access(data.StructLayout):
    """A warp's memory instruction. `size` is log2 of its bytes.

    `path_changed` tells an atomic that the warp's mask has changed since its last one.
    """

    def __init__(self, config: Config) -> None:
        super().__init__({
            "pc": 30, "kind": Kind, "size": 2, "unsigned": 1, "atomic": AtomicOp, "path_changed": 1,
            "destination": Destination(config),
        })  # fmt: skip


class AccessPort(wiring.Signature):
    """Memory instructions, which are never refused: issue counts those that have not `retired`."""

    def __init__(self, config: Config) -> None:
        words = Out(32).array(config.threads)
        super().__init__({
            "valid": Out(1),
            "payload": Out(Access(config)),
            "addresses": words,
            "operands": words,
            "comparands": words,
            "retired": In(1),
        })  # fmt: skip


class Printed(data.StructLayout):
    def __init__(self, config: Config) -> None:
        super().__init__({"byte": 8, "warp": log2(config.warps), "lane": log2(config.threads)})


class Pass(data.StructLayout):
    """The lanes of an access that are served together: those in the mask of its destination.

    `address` and `lane` are those of the lowest. A pass of an atomic `keeps_lock` if passes follow it that
    are all of global memory.
    """

    def __init__(self, config: Config) -> None:
        super().__init__({
            "address": 32, "access": Access(config), "lane": log2(config.threads), "local": 1, "uncached": 1,
            "first": 1, "last": 1, "keeps_lock": 1,
        })  # fmt: skip


class Positions(Items):
    """Each lane's byte within a segment, and so its bank."""

    def __init__(self, config: Config) -> None:
        super().__init__(2 + log2(Sizes(config).banks), config.threads)


def row_bits(config: Config) -> int:
    """The width of a word's address within one bank of local memory."""
    return log2(config.local_memory_bytes // 4 // Sizes(config).banks)


def slot_bits(config: Config) -> int:
    """The width of the number of a line's place in the data cache."""
    return log2(config.dcache_bytes // config.line_bytes)


class PassStream(wiring.Signature):
    """A stream of passes. `rows` are the lanes' rows in local memory."""

    def __init__(self, config: Config) -> None:
        super().__init__({
            "valid": Out(1),
            "ready": In(1),
            "payload": Out(Pass(config)),
            "positions": Out(Positions(config)),
            "rows": Out(row_bits(config)).array(config.threads),
        })  # fmt: skip


class BankedPass(wiring.Signature):
    """A pass with its store data and local memory rows sorted into banks.

    `masks` are byte enables. `comparand` is that of a compare-and-swap, whose passes have one lane each.
    """

    def __init__(self, config: Config) -> None:
        banks = Sizes(config).banks
        super().__init__({
            "valid": Out(1),
            "ready": In(1),
            "payload": Out(Pass(config)),
            "positions": Out(Positions(config)),
            "masks": Out(4 * banks),
            "rows": Out(row_bits(config)).array(banks),
            "words": Out(32).array(banks),
            "comparand": Out(32),
        })  # fmt: skip


class Write(wiring.Signature):
    """What a store or an atomic writes: to `rows` of local memory, or to the segment at `address`.

    `slot` is the place of that segment's line, if the cache has it. `touched` has the banks that count as
    stored to, as a minimum or maximum does even where it leaves the word alone.
    """

    def __init__(self, config: Config) -> None:
        banks = Sizes(config).banks
        super().__init__({
            "valid": Out(1), "local": Out(1), "address": Out(32), "slot": Out(slot_bits(config)),
            "keeps_lock": Out(1), "masks": Out(4 * banks), "rows": Out(row_bits(config)).array(banks),
            "words": Out(32).array(banks), "touched": Out(banks),
        })  # fmt: skip


class LoadTag(data.StructLayout):
    """What a load's pass needs once its data have been read."""

    def __init__(self, config: Config) -> None:
        super().__init__({
            "address": 32, "pc": 30, "size": 2, "destination": Destination(config), "unsigned": 1, "last": 1,
            "positions": Positions(config),
        })  # fmt: skip


class Loaded(wiring.Signature):
    """The words that a pass has read, one from each bank. `error` says that memory refused them."""

    def __init__(self, config: Config) -> None:
        super().__init__({
            "valid": Out(1),
            "tag": Out(LoadTag(config)),
            "error": Out(1),
            "words": Out(32).array(Sizes(config).banks),
        })  # fmt: skip
