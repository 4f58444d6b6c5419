import pytest

from support.backends import force


@pytest.fixture(params=["array", "scalar"])
def backend(request, monkeypatch):
    force(monkeypatch, request.param)
