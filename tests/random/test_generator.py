"""The generator and the shrinker, on the model alone."""

import collections

import pytest

from tests.support import MULTICORE, TINY, VORTEX, WIDE
from vortex_hdl import Result
from vortex_hdl.isa.instructions import BY_NAME, lookup
from vortex_hdl.isa.reconvergence import Mode
from vortex_hdl.model.machine import Machine

from .generator import generate
from .search import parse_shape, shape_name
from .shrink import shrink


def test_a_seed_always_gives_the_same_trial_and_another_seed_another():
    first, again, other = (generate(seed, TINY) for seed in (7, 7, 8))
    assert (first.words(), first.data, first.options) == (again.words(), again.data, again.options)
    assert first.words() != other.words()


def test_programs_end_and_execute_every_instruction_in_both_modes_of_divergence(monkeypatch):
    executed, divided, run = collections.Counter(), collections.Counter(), Machine.run

    def counting_run(machine, instructions):
        while instructions and (warp := machine.next_warp()):
            row = lookup(machine.memory.load(warp.pc, 4))
            executed[row and row.name] += 1
            divided[Mode.AUTOMATIC in Mode(warp.mode)] += warp.mask.bit_count() < VORTEX.threads
            run(machine, 1)
            instructions -= 1

    monkeypatch.setattr(Machine, "run", counting_run)
    outcomes = [generate(seed, VORTEX.replace(matrix_unit=True), rounds=1).run("model") for seed in range(60)]
    assert sum(isinstance(outcome, Result) for outcome in outcomes) > 45
    assert set(BY_NAME) - set(executed) <= {"ecall", "ebreak"}
    assert min(divided[False], divided[True]) > executed.total() / 20


def test_a_failure_shrinks_to_little_more_than_its_cause():
    def names(trial):
        return [row.name for row in map(lookup, trial.words()) if row]

    def fails(trial):
        return {"fsqrt.s", "split.2020"} <= set(names(trial))

    trial = next(filter(fails, (generate(seed, TINY, size=300) for seed in range(100))))
    before = len(trial.words())
    shrink(trial, fails)
    assert names(trial).count("fsqrt.s") == names(trial).count("split.2020") == 1
    assert len(trial.words()) < min(70, before / 5)
    assert isinstance(trial.run("model"), Result)


@pytest.mark.parametrize("config", [TINY, WIDE, MULTICORE, VORTEX.replace(forwarding=False)])
def test_the_shape_in_a_command_names_the_configuration(config):
    assert parse_shape(shape_name(config)) == config
