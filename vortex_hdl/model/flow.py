"""What moves a warp's PC and mask: jumps, and the SIMT instructions in both modes of divergence.

Each function runs with `warp.pc` at the address after the instruction.
"""

from ..isa import memory_map
from ..isa.control import Cause, Wait
from ..isa.instructions import ControlOp
from ..isa.reconvergence import Mode
from .trap import Trap
from .warp import IpdomEntry, Request, Warp, lanes_of


def check_target(target: int, mask: int) -> None:
    if target & 3 or target < memory_map.IO_BASE:
        raise Trap(Cause.BAD_JUMP, target, lanes_of(mask)[0])


def choose_path(warp: Warp, pc: int) -> None:
    """Goes on with the next path, after the instruction at `pc` has put away all lanes of its own."""
    paths = warp.paths
    path = paths.take()
    if path is not None:
        warp.pc = path[0]
        warp.set_mask(path[1])
    elif not paths.synced:
        warp.core.stop(warp)
    elif warp.request is not None and warp.request.operation is ControlOp.TMC:
        paths.clear()
        _take_effect(warp)
    elif paths.dropped:
        warp.wait, warp.waiting_pc = Wait.SYNC, pc
    else:
        paths.release_synced()
        choose_path(warp, pc)
        _take_effect(warp)


def fall_through(warp: Warp) -> None:
    """Ends an instruction that leaves its lanes at the next one, where they may meet others."""
    if warp.paths.runnable:
        warp.paths.add(warp.pc, warp.mask)
        choose_path(warp, warp.pc - 4)


def branch(warp: Warp, target: int, takers: int) -> None:
    """A conditional branch, or a `jal` that links nothing."""
    pc = warp.pc - 4
    if not warp.automatic and takers not in (0, warp.mask):
        warp.core.note_disagreement(pc)
        takers = warp.mask if takers >> warp.lanes[0] & 1 else 0
    if not takers:
        fall_through(warp)
        return
    check_target(target, takers)
    warp.paths.add(warp.pc, warp.mask & ~takers)
    if target <= pc:
        warp.paths.back_edge(target, takers, directed=Mode.DIRECTED in warp.mode)
    else:
        warp.paths.add(target, takers)
    choose_path(warp, pc)


def jump_takers(warp: Warp, base: int) -> int:
    """The lanes that take a `jalr` through the register `base` now."""
    if not warp.automatic:
        return warp.mask
    values, lowest = warp.registers[base], warp.read_lowest(base)
    return sum([1 << lane for lane in warp.lanes if values[lane] == lowest])


def jump(warp: Warp, target: int, takers: int, link: int, depth_change: int) -> None:
    """Links and moves the lanes of `takers`. The path's other lanes stay, to execute the jump again."""
    pc, mask = warp.pc - 4, warp.mask
    check_target(target, takers)
    warp.set_mask(takers)
    warp.write_all(link, warp.pc)
    warp.paths.add(pc, mask & ~takers)
    warp.paths.add(target, takers, depth_change)
    choose_path(warp, pc)


def sync(warp: Warp, request: Request | None = None) -> None:
    if request is not None:
        warp.request = request
    if warp.automatic:
        warp.paths.add_synced(warp.pc, warp.mask)
        warp.paths.forget_yields()
        choose_path(warp, warp.pc - 4)
    else:
        _take_effect(warp)


def give_way(warp: Warp) -> None:
    warp.paths.add_yielded(warp.pc, warp.mask)
    choose_path(warp, warp.pc - 4)


def _take_effect(warp: Warp) -> None:
    request = warp.request
    if request is None:
        return
    if request.operation is ControlOp.TMC:
        warp.pc, warp.request = request.pc + 4, None
        warp.set_mask(request.first)
    elif request.operation is ControlOp.BARRIER:
        warp.core.arrive(warp, request)
    else:
        warp.core.wait_to_spawn(warp, request)


def set_thread_mask(warp: Warp, mask: int) -> None:
    if mask:
        sync(warp, Request(ControlOp.TMC, mask, 0, warp.pc - 4))
    else:
        warp.paths.forget_yields()
        choose_path(warp, warp.pc - 4)


def predicate(warp: Warp, true_lanes: int, restored: int) -> None:
    paths = warp.paths
    if warp.automatic:
        paths.dropped |= warp.mask & ~true_lanes
        mask = true_lanes or paths.dropped & restored
        paths.dropped &= ~mask
    else:
        mask = true_lanes or warp.full_mask & restored
    paths.forget_yields()
    paths.add(warp.pc, mask)
    choose_path(warp, warp.pc - 4)


def push(warp: Warp, first: int) -> None:
    """Runs the lanes of `first`, and leaves the warp's other active lanes waiting on the IPDOM stack."""
    if len(warp.ipdom) == warp.core.sizes.ipdom_depth:
        raise Trap(Cause.IPDOM_OVERFLOW)
    warp.ipdom.append(IpdomEntry(warp.mask, warp.mask & ~first, warp.pc))
    warp.set_mask(first)


def step_top_entry(warp: Warp) -> None:
    if not warp.ipdom:
        raise Trap(Cause.IPDOM_UNDERFLOW)
    entry = warp.ipdom[-1]
    if entry.waiting_mask:
        warp.pc = entry.resume_pc
        warp.set_mask(entry.waiting_mask)
        entry.waiting_mask = 0
    else:
        warp.set_mask(warp.ipdom.pop().original_mask)
