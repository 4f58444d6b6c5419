from support.stages import Desk
from support.typefaces import font


def test_a_font_is_taken_up_once_it_is_whole(tmp_path):
    main, file, whole = tmp_path / "game.toml", tmp_path / "art" / "a.ttf", font("Go", 900)
    main.write_text("scenes.play.ui.a = { text = 'Go', font = 'art/a.ttf' }", "utf-8")
    file.parent.mkdir()
    file.write_bytes(font("Go", 100))

    def advance():
        return desk.stage.running.game.plan.fonts["art/a.ttf"].width("G")

    with Desk.playing(main) as desk:
        before = advance()
        file.write_bytes(whole[: len(whole) // 2])
        desk.until_shown("damaged")
        assert advance() == before
        file.write_bytes(whole)
        desk.until(lambda: advance() == 9 * before)
        assert "damaged" not in desk.text
