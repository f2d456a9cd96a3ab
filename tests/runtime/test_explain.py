from vortex_hdl import Config, Wait
from vortex_hdl.backends.interface import WarpState
from vortex_hdl.runtime.explain import warp_table

PC = 0x8000_0010


def test_a_barrier_names_the_warps_that_are_missing():
    warps = [WarpState(0, warp, Wait.BARRIER, PC, 0xFF, 3, 16) for warp in (0, 2)]
    warps.append(WarpState(0, 3, Wait.WSPAWN, PC + 4, 1))
    waiting = "waits at barrier 3 for 16 warps, of which 2 came; missing: warps 1, 3-7; there are only 8"
    assert warp_table(warps, Config(), None).splitlines() == [
        f"  core 0, warp 0: PC 0x80000010, mask 0xff, {waiting}",
        f"  core 0, warp 2: PC 0x80000010, mask 0xff, {waiting}",
        "  core 0, warp 3: PC 0x80000014, mask 0x01, waits at wspawn for warps 0, 2 to stop",
        "  core 0, warps 1, 4-7: stopped",
    ]


def test_a_global_barrier_misses_the_cores_that_are_not_wholly_there():
    warps = [WarpState(core, 0, Wait.GLOBAL_BARRIER, PC, 1, 0, 4) for core in (0, 1, 2)]
    warps.append(WarpState(2, 1, Wait.SYNC, PC, 1))
    lines = warp_table(warps, Config(cores=4, warps=2, threads=2), None).splitlines()
    assert lines[0].endswith("waits at global barrier 0 for 4 cores, of which 2 came; missing: cores 2, 3")
    assert lines[-2].endswith("waits at sync for lanes that pred has parked")
    assert lines[-1] == "  core 3, warps 0, 1: stopped"
