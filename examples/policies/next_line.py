"""A prefetcher: --set prefetcher=examples/policies/next_line.py:NextLine"""

from amaranth import Module

from vortex_hdl.policies import Counter, Prefetcher


class NextLine(Prefetcher):
    """Asks for the line after the one that was loaded last."""

    requests = Counter()

    def elaborate(self, platform: object) -> Module:
        m = Module()
        wanted = self.addresses
        m.d.comb += self.requests.eq(wanted.valid & wanted.ready)
        with m.If(~wanted.valid | wanted.ready):
            m.d.sync += [
                wanted.valid.eq(self.valid),
                wanted.payload.eq(self.address + self.config.line_bytes),
            ]
        return m
