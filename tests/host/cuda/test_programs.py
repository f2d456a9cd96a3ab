"""Programs that check themselves. They are plain CUDA, with nothing that is particular to this GPU."""

import json

import pytest

from tests.host.cuda.building import MODEL, PROGRAMS, assert_all_as_expected, run
from tests.host.support import VORTEX_HDL, run_host
from tests.support import DEFAULT, MULTICORE, ROOT, VORTEX


def line_of(remark):
    lines = (PROGRAMS / "faults.cu").read_text().splitlines()
    return next(f"faults.cu:{number}" for number, line in enumerate(lines, 1) if remark in line)


def test_run_builds_and_runs_the_example(tmp_path):
    stats = tmp_path / "stats.json"
    done = run_host([VORTEX_HDL, "run", ROOT / "examples" / "saxpy.cu", "--stats", stats], {})
    assert (done.returncode, done.stdout) == (0, "saxpy: 10000 of 10000 results are right\n")
    assert [launch["kernel"] for launch in json.loads(stats.read_text())["launches"]] == ["saxpy"]


def test_the_language(built):
    done = run(built("language.cu"))
    assert_all_as_expected(done)
    printed = ["launched", "kernel  -3  2.50 -1099511627776 8589934592 x 0x123456789a", "34359738368"]
    assert done.stdout.splitlines()[:3] == printed


@pytest.mark.parametrize(
    "name", ["runtime.cu", "textures.cu", "objects.cu", "math.cu", "scale.cpp", "warps.cu"]
)
def test_on_the_rtl(built, name):
    assert_all_as_expected(run(built(name)))


@pytest.mark.parametrize(
    "config",
    [VORTEX, MULTICORE, DEFAULT.replace(warps=2, threads=32)],
    ids=["4 lanes", "2 lanes", "32 lanes"],
)
def test_a_warp_is_32_threads_on_any_shape(built, config):
    assert_all_as_expected(run(built("warps.cu"), config=config, flags=[MODEL]))


@pytest.mark.soak
def test_warp_functions_on_the_rtl_of_32_lanes(built):
    for name in "warps.cu", "sums.cu":
        assert_all_as_expected(run(built(name), config=DEFAULT.replace(warps=2, threads=32)))


def test_sums_by_shuffles_cost_about_what_a_tree_does_and_have_a_profile(built, tmp_path):
    """With -s, this prints their cycles."""
    stats, profile = tmp_path / "stats.json", tmp_path / "profile.html"
    assert_all_as_expected(run(built("sums.cu"), flags=[f"--stats={stats}", f"--profile={profile}"]))
    cycles = {launch["kernel"]: launch["cycles"] for launch in json.loads(stats.read_text())["launches"]}
    print(cycles)
    assert len(cycles) == 4 and max(cycles.values()) < 1.3 * cycles["tree"]
    assert "value += __shfl_down_sync" in profile.read_text()


@pytest.mark.parametrize(
    ("fault", "error", "texts"),
    [
        ("overrun", "cudaErrorIllegalAddress", ["argument 0 (data)", line_of("the store")]),
        ("host", "cudaErrorIllegalAddress", ["the host's own memory", line_of("the store")]),
        ("misaligned", "cudaErrorMisalignedAddress", [line_of("the store")]),
        ("assertion", "cudaErrorAssert", ["`threadIdx.x < limit`", line_of("the assertion")]),
    ],
)
def test_a_fault_shows_at_the_next_synchronisation_and_lasts_until_a_reset(built, fault, error, texts):
    done = run(built("faults.cu"), fault)
    assert done.stdout.split() == ["cudaSuccess", error, error, "cudaSuccess"]
    assert all(text in done.stderr for text in texts), done.stderr


def test_too_much_shared_memory_names_the_setting_that_would_fit(built):
    done = run(built("faults.cu"), "shared", config=VORTEX, flags=[MODEL])
    assert done.stdout.split() == ["cudaErrorInvalidValue", *["cudaSuccess"] * 3]
    assert "--set local_memory_bytes=32768" in done.stderr


def test_the_sanitizer_finds_a_race_and_accepts_a_warps_meeting(built):
    racing, meeting = (run(built("faults.cu"), which, flags=["--sanitize"]) for which in ("race", "no race"))
    assert line_of("the neighbour's") in racing.stderr and racing.stdout.split()[1] != "cudaSuccess"
    assert (meeting.stdout.split(), meeting.stderr) == (["cudaSuccess"] * 4, "")


def test_without_env_there_is_no_device(built):
    done = run_host(["env", "-u", "VORTEX_HDL_PYTHON", built("faults.cu"), "none"], {})
    assert done.stdout.split() == ["cudaErrorNoDevice"] * 4
    assert done.stderr.count("vortex-hdl env") == 1
