"""Moving data between lanes and banks."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...config import Config, Sizes, log2
from ..lib.bits import gate, index_of, lowest, pick, wire
from ..lib.replicated import Replicated
from .ports import Positions, row_bits


class BankWriter(Replicated):
    """One bank's share of a pass. Combinational. Where lanes store to the same byte, the highest wins.

    `lanes` are those that address the bank, and `covering[n]` those whose store includes byte n of its word.
    """

    module_name = "bank_writer"

    def __init__(self, config: Config) -> None:
        threads = config.threads
        super().__init__({
            "lanes": In(threads),
            "covering": In(threads).array(4),
            "lane_words": In(32).array(threads),
            "lane_rows": In(row_bits(config)).array(threads),
            "mask": Out(4),
            "word": Out(32),
            "row": Out(row_bits(config)),
        })  # fmt: skip

    def build(self, platform: Any) -> Module:
        m = Module()
        bits = log2(len(self.lanes))
        chosen_bytes = []
        writers = [wire(m, self.lanes & covering, "writers") for covering in self.covering]
        for byte, lanes in enumerate(writers):
            highest = lanes
            for step in range(bits):
                highest = wire(m, highest | highest >> (1 << step), "up_to_highest")
            winner = wire(m, index_of(wire(m, highest & ~(highest >> 1), "highest")), "winner")
            chosen_bytes.append(pick(winner, [word.word_select(byte, 8) for word in self.lane_words]))
        m.d.comb += [
            self.mask.eq(Cat(lanes.any() for lanes in writers)),
            self.word.eq(Cat(chosen_bytes)),
            self.row.eq(pick(wire(m, index_of(lowest(m, self.lanes)), "first"), self.lane_rows)),
        ]
        return m


class Scatter(wiring.Component):
    """Sorts the store data and local memory rows of the lanes in `mask` into banks. Combinational.

    A lane's word must hold a narrow value in every position that it could go to.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        threads, banks = config.threads, Sizes(config).banks
        super().__init__({
            "mask": In(threads),
            "size": In(2),
            "positions": In(Positions(config)),
            "lane_words": In(32).array(threads),
            "lane_rows": In(row_bits(config)).array(threads),
            "masks": Out(4 * banks),
            "words": Out(32).array(banks),
            "rows": Out(row_bits(config)).array(banks),
        })  # fmt: skip

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        threads, banks = self._config.threads, Sizes(self._config).banks
        # Bit n of every lane's position, so that one operation tests all lanes.
        planes = [
            wire(m, Cat(self.positions[lane][bit] for lane in range(threads)), "plane")
            for bit in range(2 + log2(banks))
        ]

        def having(value: int, bit: int, plane: Signal) -> Any:
            return plane if value >> bit & 1 else ~plane

        covering = [
            wire(
                m,
                Mux(self.size.any(), -1, having(byte, 0, planes[0]))
                & Mux(self.size[1], -1, having(byte, 1, planes[1])),
                "covering",
            )
            for byte in range(4)
        ]
        writers = [BankWriter(self._config) for _ in range(banks)]
        for bank, writer in enumerate(writers):
            m.submodules[f"bank{bank}"] = writer
            lanes = self.mask
            for bit, plane in enumerate(planes[2:]):
                lanes = lanes & having(bank, bit, plane)
            m.d.comb += [
                writer.lanes.eq(lanes),
                *(port.eq(value) for port, value in zip(writer.covering, covering, strict=True)),
                *(port.eq(value) for port, value in zip(writer.lane_words, self.lane_words, strict=True)),
                *(port.eq(value) for port, value in zip(writer.lane_rows, self.lane_rows, strict=True)),
                self.words[bank].eq(writer.word),
                self.rows[bank].eq(writer.row),
            ]
        m.d.comb += self.masks.eq(Cat(writer.mask for writer in writers))
        return m


class LaneReader(Replicated):
    """One lane's value from the banks' words, aligned and extended. Combinational."""

    module_name = "lane_reader"

    def __init__(self, config: Config) -> None:
        banks = Sizes(config).banks
        super().__init__({
            "words": In(32).array(banks),
            "position": In(2 + log2(banks)),
            "size": In(2),
            "unsigned": In(1),
            "value": Out(32),
        })  # fmt: skip

    def build(self, platform: Any) -> Module:
        m = Module()
        word = wire(m, pick(self.position[2:], self.words), "word")
        half = wire(m, Mux(self.position[1], word[16:], word[:16]), "half")
        byte = wire(m, Mux(self.position[0], half[8:], half[:8]), "byte")
        extension = wire(m, gate(~self.unsigned & Mux(self.size[0], half[15], byte[7]), 0xFFFF), "extension")
        m.d.comb += self.value.eq(
            Cat(byte, Mux(self.size.any(), half[8:], extension[:8]), Mux(self.size[1], word[16:], extension))
        )
        return m
