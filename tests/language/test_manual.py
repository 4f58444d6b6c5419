"""Every example of the language's manual is a whole game that loads cleanly and plays."""

import re

import pytest

from support import ROOT
from tomlplay.testing import faults, play

PAGES = "".join(
    (ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("format.md", "lists-loops-and-waits.md")
)
EXAMPLES = re.findall(r"```toml\n(.*?)```", PAGES, re.DOTALL)


@pytest.mark.parametrize("text", EXAMPLES, ids=range(len(EXAMPLES)))
def test_example(text):
    assert [str(fault) for fault in faults(text)] == []
    assert play(text).step(400).tick == 400
