"""The manual's example games that are TOML alone."""

import pytest

from support import ROOT
from tomlplay.cli import main

EXAMPLES = sorted(folder.parent for folder in ROOT.glob("docs/examples/*/tests"))


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda folder: folder.name)
def test_it_has_no_fault_or_warning_and_passes_its_own_tests(example):
    assert main(["check", "--strict", str(example)]) == 0
    assert main(["test", str(example)]) == 0
