"""What passes between a running game and its player: input, outputs, changes of scene and stored scores."""

from tomlplay.ecs.run import Output, SceneRequest
from tomlplay.input.keys import key_name
from tomlplay.input.state import BUTTONS, CLICK_KEY, Input, InputEvent
from tomlplay.language.library.signatures import SceneVar
from tomlplay.userdata import Ranking, Store

__all__ = [
    "BUTTONS",
    "CLICK_KEY",
    "Input",
    "InputEvent",
    "Output",
    "Ranking",
    "SceneRequest",
    "SceneVar",
    "Store",
    "key_name",
]
