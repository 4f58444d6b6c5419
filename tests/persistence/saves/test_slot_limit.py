import pytest

from support.sample import start
from tomlplay.base.faults import Fault
from tomlplay.persistence.saves import slots


@pytest.mark.parametrize("on_disk", [False, True])
def test_a_game_cannot_make_saves_without_end(tmp_path, monkeypatch, on_disk):
    monkeypatch.setattr(slots, "MOST_SLOTS", 2)
    game, kept = start(tmp_path), slots.Slots(tmp_path if on_disk else None)
    for name in "aba":
        kept.save(game, name)
    with pytest.raises(Fault, match="can keep 2 saves"):
        kept.save(game, "c")
    kept.load(game, "b")
