"""A plugin of pytest that skips the tests which need what Pyodide lacks: Pillow, Hypothesis, threads or processes."""

import subprocess
import sys
import threading
from unittest.mock import MagicMock

import pytest


def _skip(*_, **__):
    pytest.skip("Pyodide cannot run this", allow_module_level=True)


for name in ("hypothesis", "hypothesis.strategies", "hypothesis.extra", "hypothesis.extra.numpy", "PIL", "PIL.Image"):
    sys.modules[name] = MagicMock()
hypothesis, pillow = sys.modules["hypothesis"], sys.modules["PIL"].Image
hypothesis.given.return_value = pytest.mark.skip("Pyodide has no Hypothesis")
hypothesis.settings.return_value = hypothesis.example.return_value = lambda test: test
pillow.new = pillow.open = pillow.fromarray = pillow.frombytes = _skip
subprocess.Popen.__init__ = threading.Thread.start = _skip
