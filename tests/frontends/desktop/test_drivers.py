import pytest

from tomlplay.frontends.desktop.drivers import GAMEPADS, SOUND, surviving_drivers


def fail_through(first, *others):
    """Each module calls the next, and the last raises."""
    exec("def call(): go_on()", module := {"__name__": first})
    module["go_on"] = (lambda: fail_through(*others)) if others else (lambda: 1 / 0)
    module["call"]()


@pytest.mark.parametrize(("modules", "driver"), [(["pyglet.media", "ctypes"], SOUND), (["pyglet.input.x"], GAMEPADS)])
def test_a_drivers_failure_ends_only_the_block(modules, driver):
    failed = []
    with surviving_drivers(failed.append):
        fail_through("tomlplay.cli", "pyglet.app", *modules)
    assert failed == [driver]


@pytest.mark.parametrize("modules", [["pyglet.gl"], ["pyglet.input.base", "tomlplay.player", "a_plugin"]])
def test_other_errors_are_not_hidden(modules):
    with pytest.raises(ZeroDivisionError), surviving_drivers(pytest.fail):
        fail_through(*modules)
