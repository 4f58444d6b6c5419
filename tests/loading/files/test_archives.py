import sys
from zipfile import ZipFile

import pytest

from tomlplay.base.faults import Fault
from tomlplay.base.limits import Limits
from tomlplay.loading.files.archives import unpack


@pytest.mark.parametrize("name", ["CON", "art/com1.png", "nul /a.toml"])
def test_a_zip_cannot_write_to_a_device_on_windows(tmp_path, monkeypatch, name):
    with ZipFile(tmp_path / "game.zip", "w") as archive:
        archive.writestr(name, "text")
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(Fault, match="device on Windows"):
        unpack(tmp_path / "game.zip", Limits())
