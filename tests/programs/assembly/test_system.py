"""CSRs, system instructions, and the ways in which a program gives its verdict."""

import pytest

from tests.support import MULTICORE, WIDE


@pytest.mark.parametrize("config", [WIDE, MULTICORE], ids=["wide", "4 cores"])
def test_both_generations_csrs_identify_each_thread(run, config):
    cores, warps, threads = config.cores, config.warps, config.threads
    expected = []
    for thread in range(cores * warps * threads):
        place = [thread % threads, thread // threads % warps, thread // threads // warps, thread]
        shape = [threads, warps, cores]
        expected.append([*place, *shape, 0xFFFF_0000, *place, *shape, thread // threads])
    assert run("identities", config) == expected


def test_the_mask_of_warps_leaves_out_those_that_stopped(run):
    assert run("active_warps")[::4] == [[13], [], [13], [13]]


def test_csr_instructions_return_the_old_value(run):
    assert run("csr_operations") == [[0xF0, 0xFC, 0x0C, 0x15, 0x1F, 0x1C, 0x3C]] * 4


def test_fcsr_is_frm_and_fflags(run):
    assert run("float_csrs") == [[0x75, 3, 0x15, 0x20]] * 4


def test_mscratch_belongs_to_the_core_and_fcsr_to_the_warp(run):
    assert run("sharing", MULTICORE)[::2] == [[10 + core, warp] for core in range(4) for warp in range(2)]


def test_privileged_csrs_mret_and_fences_do_no_harm(run):
    assert run("harmless_csrs") == [[0, 4, 0x4080_1121, 15]] * 4


def test_counters_advance_by_lanes_in_2x_and_by_warps_in_2020(run):
    cycles, cycles_2020, lanes, warps, *high_words = run("counters")[0]
    assert 100 <= cycles < 2000 and 100 <= cycles_2020 < 2000
    # A counter may lag by the instructions in the pipeline.
    assert lanes == pytest.approx(4 * 102, abs=16) and warps == pytest.approx(102, abs=4)
    assert high_words == [0] * 4


@pytest.mark.parametrize(
    ("words", "code"), [((0, 7, 9), 7), ((3, 0, 0), 3), ((0, 0, 0), 0), ((256, 0, 1), 256)]
)
def test_the_first_exit_word_that_is_not_zero_wins_and_memory_keeps_the_last(run, words, code):
    run("exit_words", inputs=[words])
    assert (run.result.exit_code, run.words(0x88, 1)) == (code, [words[-1]])
    assert (run.result.exit_status != 0) == (code != 0)


def test_one_core_s_failure_is_the_exit_code_but_not_that_of_the_next_run(run):
    run("exit_word_of_one_core", MULTICORE)
    assert run.result.exit_code == 1
    run.again("sharing")
    assert run.result.exit_code == 0


def test_only_a_word_store_gives_an_exit_code(run):
    run("narrow_exit_stores")
    assert (run.result.exit_code, run.words(0x88, 1)) == (0, [0x0005_0005])


@pytest.mark.parametrize("case", ["stop_by_ecall", "stop_by_ebreak"])
def test_ecall_and_ebreak_stop_their_core_alone_and_report_gp_of_its_first_thread(run, case):
    logs = run(case, MULTICORE, inputs=[[2 * thread + 1] for thread in range(16)])
    assert logs == [[3]] * 4 + [[]] * 4 + [[3]] * 8
    assert run.result.exit_code == 4


@pytest.mark.parametrize("case", ["verdict_in_gp", "verdict_in_memory"])
@pytest.mark.parametrize("failing", [0, 3, 128, 256])
def test_programs_in_the_manner_of_riscv_tests_give_their_verdict(run, case, failing):
    run(case, launch={"argument": failing})
    assert run.result.exit_code == failing
    assert (run.result.exit_status != 0) == (failing != 0)
