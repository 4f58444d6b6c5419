"""What a page shows first."""

from tomlplay.frontends.stage import Stage
from tomlplay.player.game_stage import GameStage
from tomlplay.player.session.sources import PlayOptions
from tomlplay.userdata import PlayerSettings


def opening_stage(options: PlayOptions, settings: PlayerSettings) -> Stage:
    """The game, or with none the launcher."""
    if options.game:
        return GameStage(options, settings)
    from tomlplay.player.launcher.screen import Launcher

    return Launcher(options, settings)
