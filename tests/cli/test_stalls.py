from tomlplay.cli import main, stalls

GAME = """
[scenes.play.rules.spin]
on = "tick"
do = "while true: pass"
"""


def test_a_long_tick_is_told_of_once_while_it_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(stalls, "PATIENCE", 0.02)
    (path := tmp_path / "game.toml").write_text(GAME)
    assert main(["run", str(path), "--ticks", "1", "--limit", "steps=4000000"]) == 1
    warnings, _ = capsys.readouterr().err.split(": error: ")
    assert warnings.count("warning: a tick is taking seconds, in the rule 'spin'") == 1
    assert "game.toml:2:" in warnings and "at tick 1" in warnings


def test_many_short_ticks_are_no_stall(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(stalls, "PATIENCE", 0.25)
    (path := tmp_path / "game.toml").write_text(GAME.replace("while true", "for n in range(20000)"))
    assert main(["run", str(path), "--ticks", "3000"]) == 0
    assert capsys.readouterr().err == ""
