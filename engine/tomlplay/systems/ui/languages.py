"""The control with which a player chooses among a game's languages."""

from tomlplay import World
from tomlplay.playing import Translation


def offers_choice(translation: Translation | None) -> bool:
    return translation is not None and len(translation.choices) > 1


def choose_language(world: World, step: int) -> None:
    """The next or the previous one. It is no part of the state: the window makes the change."""
    if translation := world.input_translation:
        codes = list(translation.choices)
        world.output("setting", ("language", codes[(codes.index(translation.code) + step) % len(codes)]))
