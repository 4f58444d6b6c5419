"""Every example of docs/format.md is a whole game that loads cleanly and plays."""

import re

import pytest

from support import ROOT
from tomlplay.testing import faults, play

EXAMPLES = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/format.md").read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("text", EXAMPLES, ids=range(len(EXAMPLES)))
def test_example(text):
    assert [str(fault) for fault in faults(text)] == []
    assert play(text).step(400).tick == 400
