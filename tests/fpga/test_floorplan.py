"""Location constraints for block RAMs and multipliers."""

import json
from dataclasses import replace

import pytest

from vortex_hdl import InputError
from vortex_hdl.fpga.board import load_board
from vortex_hdl.fpga.floorplan import constrained


def sites(tmp_path, kinds, floorplan):
    cells = {name: {"type": kind, "attributes": {}} for name, kind in kinds.items()}
    (netlist := tmp_path / "netlist.json").write_text(json.dumps({"modules": {"top": {"cells": cells}}}))
    cells = json.loads(constrained(netlist, "LFE5U-25F", floorplan))["modules"]["top"]["cells"]
    return {name: cell["attributes"].get("BEL") for name, cell in cells.items()}


def test_each_cell_gets_the_nearest_free_site_of_its_kind_from_the_first_entry_that_names_it(tmp_path):
    kinds = {
        "a.product": "MULT18X18D",
        "a.ram": "DP16KD",
        "a.lut": "LUT4",
        "b.ram": "DP16KD",
        "c.ram": "DP16KD",
    }
    assert sites(tmp_path, kinds, {r"a\.": (0, 0), r"[ab]\.": (0, 0)}) == {
        "a.product": "X4/Y13/MULT18_0", "a.ram": "X4/Y25/EBR0", "a.lut": None,
        "b.ram": "X6/Y25/EBR1", "c.ram": None,
    }  # fmt: skip


def test_an_entry_that_names_nothing_is_reported(tmp_path, capsys):
    assert sites(tmp_path, {"ram": "DP16KD"}, {"rma": (0, 0)}) == {"ram": None}
    assert "rma finds no block RAM" in capsys.readouterr().err


def test_another_number_of_lanes_has_no_floorplan():
    board = load_board("ulx3s")
    assert board.with_config(board.config.replace(warps=8)).floorplan == board.floorplan != {}
    assert board.with_config(board.config.replace(threads=4)).floorplan == {}


@pytest.mark.parametrize(
    ("floorplan", "message"),
    [
        ([], "must be a dict"),
        ({"lane(": (1, 2)}, "no regular expression"),
        ({"lane": 3}, "a column and a row"),
    ],
)
def test_a_bad_floorplan_is_refused(floorplan, message):
    with pytest.raises(InputError, match=message):
        replace(load_board("ulx3s"), floorplan=floorplan)
