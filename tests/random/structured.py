"""Random control flow that always ends: both kinds of divergence, loops, calls, barriers and locks."""

from dataclasses import dataclass, replace

from vortex_hdl.config import Sizes
from vortex_hdl.isa.csrs import Csr

from .assembler import Label, Node, jump, load_constant, op, read_csr, repeat
from .straight import DEEPEST, LOADS, SHARED, STACK_POINTER

LOCKS = 0x3800_0000
BRANCHES = ("beq", "bne", "blt", "bge", "bltu", "bgeu")
_GLOBAL = 0x8000_0000


@dataclass(frozen=True)
class Context:
    """What the code around a place allows there."""

    depth: int = 0
    automatic: bool = False
    #: No loop yields by itself.
    directed: bool = False
    #: Every lane of every warp comes here equally often, so they can all meet.
    whole: bool = True
    #: No meeting follows, so lanes may sync unevenly, end or deadlock.
    ragged: bool = False
    #: No lane is parked by `pred` or waits for a lock.
    unblocked: bool = True
    #: Where a lane may jump from here.
    exits: tuple[Label, ...] = ()
    #: How often this place may run in a round.
    repeats: int = 1

    def inside(self, *, times=1, **changes):
        return replace(
            self, **{"depth": self.depth + 1, "whole": False, "repeats": self.repeats * times} | changes
        )


class Structured:
    """Each construct takes its context and a number of nodes to spend, and returns the parts of a node."""

    def __init__(self, straight, warps):
        self.straight, self.rng, self.config, self.warps = straight, straight.rng, straight.config, warps
        self.scratch, self.spare = straight.scratch, straight.spare
        self.density = self.rng.choice((0.03, 0.1, 0.2, 0.35))

    def body(self, context, size):
        nodes = []
        while size > 0:
            constructs = self._constructs(context)
            if constructs and self.rng.random() < self.density:
                share = self.rng.randint(1, min(size, 40))
                construct = self.rng.choices(list(constructs), list(constructs.values()))[0]
                nodes.append(Node(construct(context, share), transparent=construct != self.automatic_phase))
                size -= max(share // 2, 1) if context.depth == 0 else share
            else:
                nodes.append(Node(self.straight.any()))
                size -= 1
        return nodes

    def _constructs(self, context):
        nests, loops = context.depth < DEEPEST, context.depth < DEEPEST and context.repeats <= 8
        automatic, explicit = context.automatic, not context.automatic
        weights = {
            self.split: nests * (4 if explicit else 0.5),
            self.branch: nests * (1 if explicit else 5),
            self.call: nests,
            self.switch: nests * (0.3 if explicit else 2),
            self.counted_loop: loops,
            self.stream: loops * 0.5,
            self.pred_loop: loops
            * (2 if explicit else context.whole or (context.ragged and context.unblocked)),
            self.masked: nests * explicit,
            self.automatic_phase: 6 * (explicit and context.whole),
            self.barrier: context.whole * 2,
            self.respawn: context.whole * 0.2,
            self.divergent_loop: loops * automatic * 3,
            self.leave: automatic * bool(context.exits) * 3,
            self.give_way: 0.5,
            self.meeting: nests * automatic * context.whole,
            self.lock: loops * automatic * context.unblocked * (context.repeats <= 2) * 0.4,
            self.whole_quads: 12 * Sizes(self.config).matrix_unit,
            self.stray: context.ragged * context.unblocked * (context.depth > 0) * 2,
        }
        return {construct: weight for construct, weight in weights.items() if weight}

    def _halves(self, context, size):
        first = self.rng.randint(0, size)
        return self.body(context, first), self.body(context, size - first)

    def _condition(self, register):
        """Sets a register to 0 or 1: by data, by lane, or alike in the whole warp."""
        straight, rng = self.straight, self.rng
        if rng.random() < 0.4:
            return [op(rng.choice(("slt", "sltu")), register, straight.source(), straight.source())]
        source = rng.choice((straight.thread, straight.source()))
        return [op("srli", register, source, rng.randrange(5)), op("andi", register, register, 1)]

    def _unless(self, label):
        """A branch that some lanes take."""
        if self.rng.random() < 0.5:
            return [op(self.rng.choice(BRANCHES), self.straight.source(), self.straight.source(), label)]
        return [*self._condition(self.scratch), op("beq", self.scratch, 0, label)]

    def _trip_count(self, register):
        source = self.rng.choice((self.straight.thread, self.straight.source()))
        return [op("andi", register, source, 3), op("addi", register, register, 1)]

    def split(self, context, size):
        condition, token = self.straight.levels[context.depth]
        other, end = Label(), Label()
        name = self.rng.choice(("split", "split_n", "split.2020"))
        old = name == "split.2020"
        first, second = self._halves(context.inside(exits=()), size)
        return [
            *self._condition(condition), op(name, condition) if old else op(name, token, condition),
            op("beq", condition, 0, other), first, jump(end), other, second, end,
            op("join.2020") if old else op("join", token),
        ]  # fmt: skip

    def branch(self, context, size):
        """In explicit mode the lowest lane decides. One layout has an arm after the place where they meet."""
        other, end, past = Label(), Label(), Label()
        first, second = self._halves(context.inside(exits=(*context.exits, end)), size)
        if self.rng.random() < 0.2:
            return [
                *self._unless(other),
                first,
                end,
                *self.straight.alu(),
                jump(past),
                other,
                second,
                jump(end),
                past,
            ]
        return [*self._unless(other), first, *[jump(end)] * bool(second), other, second, end]

    def leave(self, context, _):
        return self._unless(self.rng.choice(context.exits))

    def _function(self, context, size, link):
        saved, end = self.straight.levels[context.depth][0], Label()
        frame = self.rng.choice((0, 16))
        return [
            op("addi", saved, link, 0), *[op("addi", STACK_POINTER, STACK_POINTER, -frame)] * bool(frame),
            self.body(context.inside(exits=(end,)), size), end,
            *[op("addi", STACK_POINTER, STACK_POINTER, frame)] * bool(frame),
            op("addi", link, saved, 0), op("jalr", 0, 0, link),
        ]  # fmt: skip

    def call(self, context, size):
        link, entry, past = self.rng.choice((1, 1, 5)), Label(), Label()
        function, call = self._function(context, size, link), [op("jal", link, entry)]
        if self.rng.random() < 0.3:
            call = [*load_constant(link, entry), op("jalr", link, 0, link)]
        if self.rng.random() < 0.5:
            return [*call, jump(past), entry, *function, past]
        return [jump(past), entry, *function, past, *call]

    def switch(self, context, size):
        """A jump table, or a table of functions."""
        rng, scratch = self.rng, self.scratch
        count, calls = rng.choice((2, 4)), rng.random() < 0.5
        table, end, cases = Label(), Label(), [Label() for _ in range(count)]
        parts = [
            op("andi", scratch, rng.choice((self.straight.thread, self.straight.source())), count - 1),
            op("slli", scratch, scratch, 2), *load_constant(self.spare, table),
            op("add", scratch, scratch, self.spare), op("jalr", int(calls), rng.choice((0, 1)), scratch),
            jump(end), table, *map(jump, rng.sample(cases, count)),
        ]  # fmt: skip
        for case in cases:
            if calls:
                parts += [case, *self._function(context, size // count, 1)]
            else:
                parts += [case, self.body(context.inside(), size // count), *[jump(end)] * rng.randint(0, 1)]
        return [*parts, end]

    def counted_loop(self, context, size):
        counter, top, times = self.straight.levels[context.depth][0], Label(), self.rng.randint(1, 4)
        body = self.body(context.inside(times=times, whole=context.whole, exits=()), size)
        return [op("addi", counter, 0, times), top, body, *repeat(counter, top)]

    def stream(self, context, size):
        """Loads at a steady stride, for the prefetcher, among other work."""
        (counter, pointer), top = self.straight.levels[context.depth], Label()
        stride = self.rng.choice(
            (4 * self.config.threads, self.config.line_bytes, -self.config.line_bytes, 256)
        )
        return [
            *load_constant(pointer, SHARED + 1024), op("slli", counter, self.straight.thread, 2),
            op("add", pointer, pointer, counter), op("addi", counter, 0, self.rng.randint(4, 10)), top,
            self.straight.instruction(self.rng.choice(LOADS), x1=pointer, i=0),
            self.body(context.inside(times=10, exits=()), min(size, 3)),
            op("addi", pointer, pointer, stride), *repeat(counter, top),
        ]  # fmt: skip

    def pred_loop(self, context, size):
        (counter, mask), top, scratch = self.straight.levels[context.depth], Label(), self.scratch
        body = self.body(context.inside(times=4, exits=(), unblocked=False), size)
        ending = self.rng.choice((
            [op("slt", scratch, 0, counter), op("pred", scratch, mask), op("bne", scratch, 0, top)],
            [op("slti", scratch, counter, 1), op("pred_n", scratch, mask), op("beq", scratch, 0, top)],
        ))  # fmt: skip
        gather = [op("sync")] * context.automatic
        start = [*gather, *self._trip_count(counter), read_csr(mask, Csr.ACTIVE_THREADS)]
        return [*start, top, body, op("addi", counter, counter, -1), *ending, *gather]

    def divergent_loop(self, context, size):
        counter, top, latch, end = self.straight.levels[context.depth][0], Label(), Label(), Label()
        body = self.body(context.inside(times=4, exits=(*context.exits, latch, end)), size)
        back = self.rng.choice(([op("blt", 0, counter, top)], [op("bge", 0, counter, end), jump(top)]))
        return [*self._trip_count(counter), top, body, latch, op("addi", counter, counter, -1), *back, end]

    def masked(self, context, size):
        saved, scratch, spare = self.straight.levels[context.depth][0], self.scratch, self.spare
        if context.whole and self.rng.random() < 0.5:
            narrow = [
                op("addi", scratch, 0, self.rng.randint(1, self.config.threads + 1)),
                op("tmc.2020", scratch),
            ]
        else:
            narrow = [
                op("and", scratch, saved, self.straight.source()), op("czero.nez", spare, saved, scratch),
                op("or", scratch, scratch, spare), op("tmc", scratch),
            ]  # fmt: skip
        body = self.body(context.inside(exits=()), size)
        return [read_csr(saved, Csr.ACTIVE_THREADS), *narrow, body, op("tmc", saved)]

    def automatic_phase(self, context, size):
        directed = self.rng.random() < 0.5
        body = self.body(replace(context, automatic=True, directed=directed), size)
        enter = op("csrrwi", 0, Csr.RECONVERGE, 1 + 2 * directed)
        return [enter, body, op("sync"), op("csrrwi", 0, Csr.RECONVERGE, 0)]

    def barrier(self, *_):
        """Barriers 0 and 1 are for all warps or all cores, and the others for pairs of warps."""
        rng, number, count, barriers = self.rng, self.scratch, self.spare, Sizes(self.config).barriers
        name, kind = rng.choice(("bar", "bar.2020")), rng.random()
        if kind < 0.25 and self.warps % 2 == 0 and self.warps // 2 + 2 <= barriers:
            pair = [
                read_csr(number, Csr.WARP_ID),
                op("srli", number, number, 1),
                op("addi", number, number, 2),
            ]
            return [*pair, op("addi", count, 0, 2), op(name, number, count)]
        identity, size = rng.randint(0, 1) + barriers * rng.randint(0, 1), self.warps
        if kind > 0.7:
            name, identity, size = "bar", identity | _GLOBAL, self.config.cores
        elif kind > 0.6:
            size = rng.randint(0, 1)
        return [*load_constant(number, identity), op("addi", count, 0, size), op(name, number, count)]

    def meeting(self, context, size):
        """Two paths reach the same barrier, or `sync`, at different addresses."""
        other, end = Label(), Label()
        meet = self.barrier() if self.rng.random() < 0.5 else [op("sync")]
        inner = context.inside(exits=())
        first, second = ([self.body(inner, size // 4), *meet, self.body(inner, size // 4)] for _ in range(2))
        return [*self._unless(other), *first, jump(end), other, *second, end]

    def spawn(self):
        entry = Label()
        return [
            op("addi", self.scratch, 0, self.warps), *load_constant(self.spare, entry),
            op(self.rng.choice(("wspawn", "wspawn.2020")), self.scratch, self.spare), entry,
            op("addi", self.scratch, 0, -1), op("tmc", self.scratch),
        ]  # fmt: skip

    def respawn(self, *_):
        first, warp = Label(), self.scratch
        return [read_csr(warp, Csr.WARP_ID), op("beq", warp, 0, first), op("tmc", 0), first, *self.spawn()]

    def lock(self, context, size):
        """A spin lock: one for all threads of a small GPU, and otherwise one for each warp."""
        address, top, scratch = self.straight.levels[context.depth][0], Label(), self.scratch
        parts = load_constant(address, LOCKS)
        if Sizes(self.config).total_threads > 16 or self.rng.random() < 0.5:
            parts += [read_csr(scratch, Csr.GLOBAL_WARP_ID_2020), op("slli", scratch, scratch, 2)]
            parts += [op("add", address, address, scratch)]
        inner = context.inside(times=16, exits=(), unblocked=False)
        return [
            *parts, top, *[op("yield")] * context.directed, op("addi", scratch, 0, 1),
            op("amoswap.w", scratch, scratch, address),
            op("bne", scratch, 0, top), self.body(inner, min(size, 3)), op("amoswap.w", 0, 0, address),
        ]  # fmt: skip

    def whole_quads(self, _, size):
        """Matrix instructions among others that want the same write ports, unless a quad is divided."""
        straight, scratch, spare, past = self.straight, self.scratch, self.spare, Label()
        kinds = [straight.matrix] * 4 + [straight.floating, straight.dot, straight.refresh, straight.any]
        return [
            read_csr(scratch, Csr.ACTIVE_THREADS), op("srli", spare, scratch, 1),
            op("xor", scratch, scratch, spare), *load_constant(spare, 0x7777_7777),
            op("and", scratch, scratch, spare), op("bne", scratch, 0, past),
            [Node(self.rng.choice(kinds)()) for _ in range(size)], past,
        ]  # fmt: skip

    def give_way(self, *_):
        return [op("yield")]

    def stray(self, *_):
        """Some lanes end, or wait for the others, wherever those are."""
        past = Label()
        return [*self._unless(past), self.rng.choice((op("sync"), op("sync"), op("tmc", 0))), past]

    def halt(self):
        """An instruction that faults or stops the core, in the lanes that reach it."""
        rng, straight, scratch, past = self.rng, self.straight, self.scratch, Label()
        pointer = rng.choice(straight.pointers)
        spoil = [*self._condition(scratch), op(rng.choice(("add", "czero.eqz")), scratch, pointer, scratch)]
        access = straight.instruction(rng.choice(("lw", "sh", "flw", "amoor.w")), x1=scratch, i=0, s=0)
        culprit = rng.choice((
            [*spoil, access], [*spoil, access], [rng.getrandbits(25) << 7 | 0x7B], [op("jalr", 1, 8, 0)],
            [read_csr(scratch, 0x7C0)], [straight.instruction("fmul.s", rm=5)], [op("ecall")], [op("ebreak")],
            [op("csrrw", 0, Csr.CYCLE_2020, 0)], straight.matrix(),
        ))  # fmt: skip
        return [*self._unless(past), *culprit, past]
