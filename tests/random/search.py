"""Runs seeds, and turns a failure into a small program and a command that repeats it."""

import dataclasses

from vortex_hdl import Config, CycleLimit, RunError
from vortex_hdl.config import PRESETS
from vortex_hdl.errors import Mismatch

from .generator import generate
from .shrink import shrink


class Failure(AssertionError):
    pass


def parse_shape(text):
    """A preset and changes to it, such as "tiny,cores=4,forwarding=false"."""
    preset, *changes = text.split(",")
    values = dict(change.split("=") for change in changes)
    switches = {"true": True, "false": False}
    return Config.preset(preset).replace(
        **{k: switches[v] if v in switches else int(v) for k, v in values.items()}
    )


def shape_name(config):
    def changes(preset):
        base = dataclasses.asdict(Config.preset(preset))
        return [
            f"{key}={value}".lower()
            for key, value in dataclasses.asdict(config).items()
            if value != base[key]
        ]

    nearest = min(PRESETS, key=lambda preset: len(changes(preset)))
    return ",".join([nearest, *changes(nearest)])


def failure_of(trial, **options):
    try:
        trial.run(**options)
    except (Mismatch, CycleLimit) as error:
        return error
    return None


def check_seed(seed, config, *, size=100, rounds=2, shrink_seconds=60, waves=None):
    """Returns the thread instructions that were compared, or raises Failure."""
    trial = generate(seed, config, size=size, rounds=rounds)
    try:
        outcome = trial.run()
    except (Mismatch, CycleLimit) as error:
        kind = type(error)
    else:
        return (outcome.result if isinstance(outcome, RunError) else outcome).thread_instructions
    shrink(trial, lambda trial: isinstance(failure_of(trial), kind), shrink_seconds)
    command = (
        f"python -m tests.random --shape {shape_name(config)} --seed {seed} --size {size} --rounds {rounds}"
    )
    raise Failure(
        f"Seed {seed} fails. Shrunk, the program is:\n{trial.listing()}\nwith {trial.options}\n\n"
        f"{failure_of(trial, waves=waves)}\n\nTo repeat: {command}"
    )
