import pytest

from tests.support import TINY

WORD = 0xFFFF_FFFF
MOST_NEGATIVE = 0x8000_0000
ONE, THREE, NAN, SIGNALLING_NAN = 0x3F80_0000, 0x4040_0000, 0x7FC0_0000, 0x7F80_0001
INEXACT, DIVIDE_BY_ZERO, INVALID = 1, 8, 16


def words(*values):
    return [value & WORD for value in values]


def test_the_smallest_program_stores_a_word_and_stops(run):
    run("smallest")
    assert run.words(run.data, 2) == [42, 0]
    assert (run.result.exit_code, run.result.warp_instructions, run.result.thread_instructions) == (0, 4, 4)


def test_integer_operations_at_their_edges(run):
    logs = run("integers", inputs=[(-16, 2), (MOST_NEGATIVE, -1), (7, 0), (-7, 34)])
    # add sub sll slt sltu xor srl sra or and, mul mulh mulhsu mulhu, div divu rem remu, czero.eqz czero.nez
    assert logs == [
        words(-14, -18, -64, 1, 0, -14, 2**30 - 4, -4, -14, 0, -32, -1, -1, 1, -8, 2**31 - 8, 0, 0, -16, 0),
        words(
            0x7FFF_FFFF, 0x8000_0001, 0, 1, 1, 0x7FFF_FFFF, 1, -1, -1, MOST_NEGATIVE, MOST_NEGATIVE, 0,
            MOST_NEGATIVE, 0x7FFF_FFFF, MOST_NEGATIVE, 0, 0, MOST_NEGATIVE, MOST_NEGATIVE, 0,
        ),
        words(7, 7, 7, 0, 0, 7, 7, 7, 7, 0, 0, 0, 0, 0, -1, -1, 7, 7, 0, 7),
        words(27, -41, -28, 1, 0, -37, 2**30 - 2, -2, -5, 32, -238, -1, -1, 33, 0, 126322567, -7, 11, -7, 0),
    ]  # fmt: skip


def test_immediates_are_sign_extended_and_x0_stays_zero(run):
    logs = run("immediates")
    auipc = run.address("immediates_auipc") + 0x8000_0000
    assert logs == [words(-4, 15, MOST_NEGATIVE, -2064, 1, 1, 15, -11, 0x7F0, -4096, auipc, 0)] * 4


@pytest.mark.parametrize(
    ("operands", "taken"),
    [((5, 5), [1, 0, 0, 1, 0, 1]), ((-1, 1), [0, 1, 1, 0, 0, 1]), ((1, -1), [0, 1, 0, 1, 1, 0])],
)
def test_branches_compare_signed_and_unsigned(run, operands, taken):
    assert run("branches", inputs=[operands] * 4) == [taken] * 4


def test_jumps_link_the_next_address(run):
    assert run("jumps") == [[run.address("jumps_first_link"), run.address("jumps_second_link")]] * 4


def test_slow_results_keep_program_order(run):
    assert run("hazards", data=[3] * 65) == [[143, 5, 6, 6, 441, 1000, 1_001_000]] * 4


def test_a_square_root_just_below_a_float_rounds_down(run):
    assert run("square_root_down", inputs=[[0x4EFF_FFFF]] * 4) == [[0x4735_04F2]] * 4


def test_opposites_add_to_plus_zero_and_a_nan_loses_to_a_number(run):
    inputs = [(0x8080_0000, 0x0080_0000), (THREE, NAN), (NAN, THREE), (SIGNALLING_NAN, THREE)]
    assert run("sum_minimum_maximum", inputs=inputs) == [
        [0, 0x8080_0000, 0x0080_0000],
        *[[NAN, THREE, THREE]] * 3,
    ]


def test_a_write_to_frm_governs_the_next_instruction(run):
    plus, minus = 0x4020_0000, 0xC020_0000  # 2.5 and -2.5
    logs = run("dynamic_rounding", inputs=[[plus], [minus]] * 2)
    assert logs == [words(2, 2, 2, 3, 3), words(-2, -2, -3, -2, -3)] * 2


def test_flags_of_the_active_lanes_accumulate(run):
    logs = run("flags", inputs=[(ONE, THREE), (ONE, 0), (0, 0), (ONE, ONE)])
    two_lanes = INEXACT | DIVIDE_BY_ZERO
    quotients = [0x3EAA_AAAB, 0x7F80_0000, NAN, ONE]
    assert logs == [[0, two_lanes, two_lanes | INVALID, quotient, 0] for quotient in quotients]


def add_vectors(run, warps, threads):
    count = warps * threads
    logs = run(
        "add_vectors", TINY.replace(warps=warps, threads=threads), inputs=[(n, n * n) for n in range(count)]
    )
    assert logs == [[n + n * n] for n in range(count)]


def test_the_smallest_shape_adds_vectors(run):
    add_vectors(run, 1, 1)


@pytest.mark.soak
@pytest.mark.parametrize(("warps", "threads"), [(1, 32), (32, 16), (64, 4), (64, 1)])
def test_the_extreme_shapes_add_vectors(run, warps, threads):
    add_vectors(run, warps, threads)
