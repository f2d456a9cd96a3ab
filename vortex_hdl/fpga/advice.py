"""Finds a smaller GPU that does fit an FPGA, by synthesising candidates."""

from dataclasses import asdict, replace
from math import ceil, log2

from ..config import Config
from ..errors import InputError
from .area import Area
from .project import TOP, Project
from .synthesis import synthesize

#: A design that takes more of the LUTs than this may find no room, since packing adds about 3%.
_FULL = 0.95
_TRIES = 4
_RAMS = "icache_bytes", "dcache_bytes", "local_memory_bytes"


def is_crowded(project: Project, area: Area) -> bool:
    return area.luts > project.capacity.luts * _FULL


def shape_that_fits(project: Project, area: Area) -> str:
    """A sentence of advice. What it names has been synthesised, so building that starts from the cache."""
    limit = replace(project.capacity, luts=int(project.capacity.luts * _FULL))
    config = project.config
    for _ in range(_TRIES):
        if (smaller := shrink(config, area, limit)) == config:
            break
        config = smaller
        candidate = replace(project, board=replace(project.board, config=config))
        area = synthesize(candidate.sources, TOP, project.family, for_routing=True).area
        if not area.excess(limit):
            return (
                f"It fits with {flags_between(project.config, config)}: {area.luts:,} LUTs, "
                f"{area.block_rams} block RAMs and {area.multipliers} multipliers."
            )
    return f"No shape down to {config.cores}x{config.warps}x{config.threads} fits."


def shrink(config: Config, area: Area, limit: Area) -> Config:
    """The next shape to try. Halving the lanes saves less than half, so this never goes too far."""
    # The second slice costs a fifth of the LUTs and many RAMs, and its loss changes nothing but speed.
    if config.issue_width > 1 and area.excess(limit):
        return config.replace(issue_width=1)
    ratio = max(
        area.luts / limit.luts,
        area.flip_flops / limit.flip_flops,
        area.multipliers / max(limit.multipliers, 1),
    )
    if ratio > 1:
        for _ in range(ceil(log2(ratio))):
            config = _halved(config, "cores", "threads", "warps")
        return config
    if area.block_rams > limit.block_rams:
        for _ in range(ceil(log2(area.block_rams / max(limit.block_rams, 1)))):
            # Below a block's size a RAM saves nothing by shrinking, and then the lanes' registers count.
            large = [name for name in _RAMS if getattr(config, name) > 4096]
            for names in [[name] for name in large] or [["cores", "threads", "warps"]]:
                config = _halved(config, *names)
    return config


def flags_between(old: Config, new: Config) -> str:
    return " ".join(
        f"--{name} {value}" if name in ("cores", "warps", "threads") else f"--set {name}={value}"
        for name, value in asdict(new).items()
        if value != getattr(old, name)
    )


def _halved(config: Config, *names: str) -> Config:
    """With the first of these fields halved that can be."""
    for name in names:
        try:
            return config.replace(**{name: getattr(config, name) // 2})
        except InputError:
            continue
    return config
