"""The pass that orders blocks for automatic reconvergence."""

import re
from pathlib import Path

import pytest

from tests.compiler.flow_programs import WORD, GotoGraph, Structured
from tests.firmware.running import loaded, read_array, run, run_cleanly
from tests.support import DEFAULT
from vortex_hdl import CompileError
from vortex_hdl.compiler.block_order import Order, order_blocks
from vortex_hdl.compiler.cc.clang import clang, header_flags

HERE = Path(__file__).parent
THREADS = 16


def ordered(body, need=Order.PREFERRED):
    """The instructions of a function, each jump with the position of its target. Lines are parted by ;."""
    lines = [line.strip().replace("@", ".LBB0_") for line in body.split(";")]
    text = "\n".join(line if line.endswith(":") else f"\t{line}" for line in lines)
    output = order_blocks(f"\t.type\tf,@function\nf:\n{text}\n.Lfunc_end0:\n", need)
    instructions, positions = [], {}
    for line in output.splitlines()[2:]:
        if line.endswith(":"):
            positions[line[:-1]] = len(instructions)
        else:
            instructions.append(" ".join(line.split()))
    return "; ".join(
        re.sub(r"\.LBB\w+", lambda label: str(positions[label[0]]), line) for line in instructions
    )


def test_a_cold_arm_comes_before_its_join():
    body = "bnez a0, @2; @1:; join; ret; @2:; cold; j @1"
    assert ordered(body) == "beqz a0, 2; cold; join; ret"


def test_a_simple_loop_is_left_alone():
    assert ordered("start; @1:; work; bnez a0, @1; ret") == "start; work; bnez a0, 1; ret"


def test_a_latch_that_stood_first_goes_last():
    body = "j @2; @1:; step; beqz a0, @3; @2:; head; bnez a1, @1; arm; j @1; @3:; ret"
    assert ordered(body) == "head; bnez a1, 3; arm; step; bnez a0, 0; ret"


def test_a_loop_that_tests_at_its_head_gains_no_jump_in_its_rounds():
    body = "@1:; head; beqz a0, @2; work; bnez a1, @1; more; j @1; @2:; ret"
    assert ordered(body) == "j 4; work; bnez a1, 4; more; head; bnez a0, 1; ret"


def test_several_back_edges_become_one():
    body = "@1:; head; beqz a0, @2; left; bnez a1, @1; j @3; @2:; right; bnez a2, @1; @3:; ret"
    assert ordered(body) == "head; beqz a0, 5; left; bnez a1, 7; j 8; right; beqz a2, 8; j 0; ret"


def test_an_exit_leaves_the_middle_of_a_loop():
    body = "@1:; head; bnez a0, @2; leave; ret; @2:; step; bnez a1, @1; done; ret"
    assert ordered(body) == "head; beqz a0, 6; step; bnez a1, 0; done; ret; leave; ret"


@pytest.mark.parametrize(
    "body", ["bnez a0, @9; ret", "beqi a0, 3, @1; work; @1:; ret", "beqz a0, elsewhere; ret"]
)
def test_a_jump_that_the_pass_cannot_follow_is_an_error(body):
    with pytest.raises(CompileError, match="Cannot order the blocks of f: the compiler does not understand"):
        ordered(body)


def test_blocks_that_assembly_ties_down_are_an_error_only_where_their_order_matters():
    body = "bnez a0, @2; @1:; #APP; j 7f; #NO_APP; ret; @2:; cold; j @1"
    assert ordered(body).endswith("ret; cold; j 1")
    with pytest.raises(CompileError, match="shares labels or settings between statements"):
        ordered(body, Order.REQUIRED)


def write_functions(directory, functions):
    definitions = [
        f"static unsigned f{n}(unsigned x) {{\n{each.c()}\n}}\n" for n, each in enumerate(functions)
    ]
    names = ", ".join(f"f{n}" for n in range(len(functions)))
    table = f"unsigned (*volatile functions[])(unsigned) = {{{names}}};\n"
    (directory / "flow_functions.h").write_text("".join(definitions) + table)


def check(functions, source, **options):
    with loaded(source, DEFAULT, **options) as device:
        run_cleanly(device)
        results = read_array(device, 2 * THREADS * len(functions)).reshape(-1, THREADS, 2).tolist()
    for index, (function, result) in enumerate(zip(functions, results, strict=True)):
        expected = [[function(0x9E3779B9 * (n + 1) & WORD), 0] for n in range(THREADS)]
        assert result == expected, f"function {index}:\n{function.c()}"


@pytest.mark.parametrize("kind", [Structured, GotoGraph])
@pytest.mark.parametrize(
    ("optimization", "seeds"),
    [("0", range(4)), ("2", range(4, 16)), ("z", range(16, 20))]
    + [pytest.param(level, range(100, 200), marks=pytest.mark.soak) for level in "13s"],
)
def test_random_flow_gives_the_host_result_and_reconverges(kind, optimization, seeds, tmp_path):
    functions = [kind(seed) for seed in seeds]
    write_functions(tmp_path, functions)
    check(functions, HERE / "flow_main.c", include_dirs=[tmp_path], optimization=optimization)


def test_output_with_full_debug_information_and_duplicated_tails_stays_right(tmp_path):
    functions = [kind(seed) for seed in range(30, 34) for kind in (Structured, GotoGraph)]
    write_functions(tmp_path, functions)
    flags = ["-O3", "-g", "-funwind-tables", "-fconvergent-functions", *header_flags("2.x"), f"-I{tmp_path}"]
    assembly, _ = clang([*flags, "-S", HERE / "flow_main.c", "-o", "-"], failure="Cannot compile")
    (tmp_path / "flow.s").write_text(order_blocks(assembly))
    check(functions, tmp_path / "flow.s")


def test_far_branches_and_inline_assembly():
    lines = run(HERE / "awkward_flow.c").console.splitlines()
    assert lines == ["1104 -1 0 0", "2203 1 1 9", "1106 2 3 6", "2205 13 6 9"]
