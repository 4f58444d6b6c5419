from tomlplay.testing import play


def test_a_kept_entity_is_not_spawned_again_in_the_next_scene():
    game = play("""
        vars.seen = []
        prefabs.hero.keep = true
        scenes.hall.spawn.hero = 1
        scenes.cellar.rules.greet = { on = "spawned(hero)", do = "seen.append(hero.id)" }
        """)
    assert game.step().do("goto(cellar)").step().do("spawn(hero)").step()["seen"] == [2]
