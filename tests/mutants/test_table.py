from tests.mutants.table import MUTANTS
from tests.support import ROOT


def test_every_fault_still_applies_to_one_place_and_names_a_test():
    assert len(MUTANTS) >= 20
    assert [str(item) for item in MUTANTS if item.path(ROOT).read_text().count(item.old) != 1] == []
    for mutant in MUTANTS:
        file, _, function = mutant.test.partition("::")
        assert f"def {function.partition('[')[0] or 'test_'}" in (ROOT / file).read_text()
