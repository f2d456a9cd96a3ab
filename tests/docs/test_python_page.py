import re

import pytest

from tests.support import ROOT

EXAMPLES = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(), re.DOTALL)


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_examples_of_the_manual_run(example, monkeypatch):
    monkeypatch.chdir(ROOT)
    names = {}
    exec(example, names)
    assert names["device"].closed
