"""The entries of a kernel: the firmware's loops, each given a function that calls the kernel."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from .. import target
from ..graphs import cycles
from ..hints import Hints, items
from ..llvm import Builder, Function, Linkage, Module, Op, Type, Value
from ..llvm.edits import copy_attributes
from ..reconvergence.program import Program
from . import large_groups
from .binary import Kernel, Space
from .descriptor import ARGUMENTS_OFFSET, ITEM_BYTES
from .large_groups.share import ANY_IN_WARP, BARRIER, MEET_GROUP, MEET_LANES, MEET_WARP, WAIT, Share
from .local_memory import window_start
from .signature import copied_type

#: A launch of a cooperative kernel starts here, and goes on to one of the kernel's entries.
DISPATCHER = "__run_groups"
_SUSPENDING = (BARRIER, WAIT, MEET_LANES, MEET_WARP)
#: The functions of firmware/opencl/launch that the compiler calls.
FIRMWARE = (
    DISPATCHER, "__run_items", "__run_slot", "__run_large", "__place_item", MEET_GROUP, ANY_IN_WARP,
    "__run_warps", *_SUSPENDING, *items.FIRMWARE,
)  # fmt: skip

_CONSTANT_SPACE = 2


def entry_symbols(kernel: Kernel) -> list[str]:
    """The usual entry, and the one for groups larger than a core, if the kernel has that."""
    usual, large = f"{kernel.name}.entry", f"{kernel.name}.large"
    return [large if kernel.by_warps else usual, large][: 1 + (kernel.context_bytes is not None)]


def roots(kernels: Sequence[Kernel]) -> list[str]:
    dispatcher = [DISPATCHER] if any(kernel.cooperative for kernel in kernels) else []
    return dispatcher + [symbol for kernel in kernels for symbol in entry_symbols(kernel)]


def add_entries(module: Module, kernels: Mapping[str, Kernel], hints: Hints) -> list[Kernel]:
    """`kernels` are by the names of their functions. Returns them with the sizes of their contexts."""
    program = Program([module])
    suspensions = program.leading_to(call for name in _SUSPENDING for call in module.function(name).calls)
    calls = {function: [] for function in program.functions}
    for call in suspensions:
        calls[call.block.function] += program.calls[call]
    # A frame cannot be put aside, so everything on the way to a suspension is inlined.
    recursive = program.leading_to(program.instructions[cycle[0]][0] for cycle in cycles(calls))
    unable = {call.block.function for call in recursive}
    for call in suspensions:
        if call.callee and call.callee.name not in _SUSPENDING and call.callee not in unable:
            call.attributes().remove("noinline")
            call.attributes().add("alwaysinline")

    suspending = {call.block.function for call in suspensions}
    makers = {
        name: _Maker(module, module.function(name), kernel, hints, module.function(name) in suspending)
        for name, kernel in kernels.items()
    }
    players = {
        name: makers[name].player()
        for name, kernel in kernels.items()
        if kernel.cooperative and module.function(name) not in unable and not kernel.own_warps
    }
    if players:
        module.optimise("always-inline", target.FEATURES)
    kernels, plays = dict(kernels), {}
    for name, player in players.items():
        items.mark_resumptions(player, list(map(module.function, _SUSPENDING)))
        plays[name] = large_groups.play(module, player)
    for name, maker in makers.items():
        maker.add_entries(players.get(name), plays.get(name))
    if players:
        module.optimise("always-inline", target.FEATURES)
    for function in *map(module.function, _SUSPENDING), *players.values():
        function.attributes().remove("noinline")
        function.attributes().add("alwaysinline")
    for name, (context, _, by_warps) in plays.items():
        # Under a debugger, each item should have a thread of its own if it can.
        cheap = not (context.has_label or hints or "optnone" in module.function(name).attributes())
        kernels[name] = replace(
            kernels[name], context_bytes=context.size, context_has_arrays=context.has_arrays,
            loops_are_cheap=cheap, by_warps=by_warps,
        )  # fmt: skip
    return list(kernels.values())


class _Maker:
    def __init__(
        self, module: Module, function: Function, kernel: Kernel, hints: Hints, suspends: bool
    ) -> None:
        self._module, self._function, self._kernel, self._hints = module, function, kernel, hints
        self._launch = Type.pointer(_CONSTANT_SPACE)
        self._invoke = self._add_invoke(suspends)

    def add_entries(self, player: Function | None, play: large_groups.Play | None) -> None:
        kernel, rank = self._kernel, Value.integer(self._kernel.rank)
        self._invoke.set_linkage(Linkage.INTERNAL)
        if not kernel.cooperative:
            self._entry("entry", "__run_items", self._invoke, rank)
            return
        if player and play and play.by_warps:
            self._entry("large", "__run_warps", player)
            return
        # Of a recursive kernel nothing is known. On Vortex, a barrier does wait for a warp that has ended.
        leaves = Value.integer(play.may_part if play else not kernel.own_warps)
        self._entry("entry", "__run_slot", self._invoke, leaves)
        if player:
            self._entry("large", "__run_large", player, rank, leaves)

    def _entry(self, suffix: str, loop: str, *arguments: Value) -> None:
        entry, builder = self._define(suffix, [self._launch], "noreturn")
        if Hints.DEBUGGER in self._hints:
            builder.assembly(".cfi_undefined ra")  # ends a backtrace
            # A kernel with barriers is inlined here, and must keep its variables and the order of its lines.
            entry.attributes().add(*["optnone", "noinline"] * (suffix == "entry"))
        self._describe_launch(entry)
        builder.call(self._module.function(loop), entry.parameters[0], *arguments)
        builder.finish()

    def player(self) -> Function:
        """Plays one item of a large group, until `large_groups` makes it play all of a thread's."""
        player, builder = self._define("player", Share.types(self._launch), "noinline")
        self._describe_launch(player)
        share = Share(*player.parameters)
        player.attributes(Share._fields.index("context")).add("noalias")
        item = builder.alloca(Type.integer().times(ITEM_BYTES // 4))
        builder.call(
            self._module.function("__place_item"), item, share.launch, Value.integer(self._kernel.rank),
            share.group, share.slot, share.row, share.item,
        )  # fmt: skip
        builder.call(self._invoke, item, share.launch)
        builder.finish()
        return player

    def _add_invoke(self, suspends: bool) -> Function:
        """Loads the arguments from the descriptor, and calls the kernel."""
        invoke, builder = self._define("invoke", [Type.pointer(), self._launch], "alwaysinline")
        item, launch = invoke.parameters
        values = []
        for index, argument in enumerate(self._kernel.arguments):
            type_ = self._function.parameters[index].type
            place = builder.offset(launch, ARGUMENTS_OFFSET + argument.offset)
            if copied_type(self._function, index):
                values.append(builder.cast(Op.SPACE_CAST, place, type_))
                continue
            is_offset = argument.kind is Space.LOCAL
            value = builder.load(Type.integer() if is_offset else type_, place)
            value.mark("invariant.load")
            values.append(builder.offset(window_start(self._module), value) if is_offset else value)
        call = builder.call(self._function, *values, item)
        copy_attributes(self._function, call, len(values), whole=False)
        if suspends:
            call.attributes().add("alwaysinline")
        builder.finish()
        if Hints.ITEMS in self._hints:
            buffers = [
                index for index, each in enumerate(self._kernel.arguments) if each.kind is not Space.VALUE
            ]
            items.mark_item(self._module, call, buffers, self._hints)
        return invoke

    def _describe_launch(self, function: Function) -> None:
        """The descriptor does not change in a launch, so what a loop reads from it can stay in registers."""
        size = ARGUMENTS_OFFSET + max((each.offset + each.size for each in self._kernel.arguments), default=0)
        function.attributes(0).add("noalias", "readonly", align=128, dereferenceable=size)

    def _define(self, suffix: str, parameters: Sequence[Type], attribute: str) -> tuple[Function, Builder]:
        function = self._module.add_function(
            f"{self._kernel.name}.{suffix}", Type.function(Type.void(), parameters)
        )
        function.attributes().add("convergent", "nounwind", attribute)
        self._module.describe(function, like=self._function)
        return function, Builder(function.add_block())
