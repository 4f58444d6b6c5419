"""Clicks a ship and types names in a real window."""

from support import Window

STILL_SHIP = """
vars = { opening_ships = 0, easy_wait = 1000 }
scenes.play.spawn.target = { prefab = "normal_ship", position = [600, 150], velocity = [0, 0] }
scenes.play.rules.ready = { on = "start", do = "print('ready')" }
scenes.play.rules.hit = { on = "destroyed(ship)", do = "print(f'hit for {score}')" }
"""


def test_a_typed_name_reaches_the_title_and_a_click_under_letterboxing_hits_the_ship(display, tmp_path):
    (mod := tmp_path / "still.toml").write_text(STILL_SHIP)
    with Window(display, "play", "nexus-defense", "--mod", mod) as window:
        window.type("Zoë Ω")
        window.tap("Return")
        window.wait_until(lambda: window.title == "Nexus Defense: Zoë Ω", "the name in the title")
        window.tap("Tab", "Return")
        window.wait_until(lambda: "ready" in window.output, "the battle")
        window.resize(1200, 495)  # three quarters of its size, between bars 300 pixels wide
        hull = 300 + 600 * 0.75, 150 * 0.75 + 9
        window.wait_until(lambda: min(window.pixel(*hull)) > 70 and window.pixel(200, 100) == (0, 0, 0), "the ship")
        window.click(*hull)
        window.wait_until(lambda: "hit for 1" in window.output, "the hit")


def test_the_key_that_opens_the_name_prompt_is_not_typed_and_hotkeys_are_only_text(display, tmp_path):
    (mod := tmp_path / "greet.toml").write_text(
        """scenes.play.rules.greet = { on = "start", do = "print(f'<{name}>')" }"""
    )
    with Window(display, "play", "snake", "--mod", mod) as window:
        window.type("1pw5é")
        window.tap("Return")
        window.wait_until(lambda: ">" in window.output, "the game")
        assert "<pw5é>" in window.output
        window.tap("End")
        window.wait_until(lambda: "Size: " in window.output, "the result on the console")
