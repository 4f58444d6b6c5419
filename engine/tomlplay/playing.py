"""What passes between a running game and its player: input, outputs, changes of scene, stored scores and languages."""

from tomlplay.ecs.run import Output, SceneRequest
from tomlplay.ecs.texts import TextSource, TextUses, Translation
from tomlplay.input.keys import KEYS, key_name
from tomlplay.input.state import BUTTONS, CLICK_KEY, Input, InputEvent
from tomlplay.language.library.signatures import SceneVar
from tomlplay.userdata import Ranking, Store

__all__ = [
    "BUTTONS",
    "CLICK_KEY",
    "KEYS",
    "Input",
    "InputEvent",
    "Output",
    "Ranking",
    "SceneRequest",
    "SceneVar",
    "Store",
    "TextSource",
    "TextUses",
    "Translation",
    "key_name",
]
