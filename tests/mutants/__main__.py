"""Plants each fault of `mutants.toml` in a copy of the tree, and runs the test that should catch it."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from tests.mutants.table import MUTANTS
from tests.support import ROOT


def outcome(tree, *tests):
    """Returns "passed", or "failed" if a test's own check did, or else what went wrong."""
    report = tree / "report.xml"
    report.unlink(missing_ok=True)
    # Bytecode is dated to the second, so it could outlive a fault of the same length.
    environment = os.environ | {"PYTHONPATH": str(tree), "PYTHONDONTWRITEBYTECODE": "1"}
    plugins = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", "-xq", "--tb=line", f"--junitxml={report}", *tests]
    done = subprocess.run(command, cwd=tree, env=environment | plugins, capture_output=True, text=True)
    if done.returncode == 0:
        return "passed"
    failure = ElementTree.parse(report).find(".//failure") if report.exists() else None
    # A fault that merely keeps the design from being built shows nothing about the tests.
    kind = "" if failure is None else failure.get("message").split(":")[0].split()[0]
    is_check = kind.endswith(("assert", "AssertionError", "Mismatch", "Failure"))
    return "failed" if is_check else f"broke the run:\n{done.stdout[-2000:]}{done.stderr}"


def verdict(mutant, tree):
    path = mutant.path(tree)
    original = path.read_text()
    if original.count(mutant.old) != 1:
        return "no longer applies"
    path.write_text(original.replace(mutant.old, mutant.new))
    try:
        result = outcome(tree, mutant.test)
    finally:
        path.write_text(original)
    return {"failed": "caught", "passed": "SURVIVED"}.get(result, result)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.mutants", description=__doc__)
    parser.add_argument("words", nargs="*", help="plant only the faults whose file or name has one of these")
    parser.add_argument("--no-baseline", action="store_true", help="trust that the tests pass without faults")
    arguments = parser.parse_args()
    chosen = [item for item in MUTANTS if any(word in str(item) for word in arguments.words or [""])]
    if not chosen:
        parser.error(f"no fault matches {' '.join(arguments.words)}")

    with tempfile.TemporaryDirectory() as directory:
        tree = Path(directory)
        for name in ("vortex_hdl", "tests", "sim"):
            shutil.copytree(ROOT / name, tree / name)
        shutil.copy(ROOT / "pyproject.toml", tree)
        if not arguments.no_baseline and outcome(tree, *sorted({item.test for item in chosen})) != "passed":
            sys.exit("The tests fail even without a fault; run them first")
        caught = 0
        for mutant in chosen:
            print(f"{mutant}: {(result := verdict(mutant, tree))}", flush=True)
            caught += result == "caught"
    print(f"{caught} of {len(chosen)} faults caught")
    sys.exit(caught != len(chosen))


main()
