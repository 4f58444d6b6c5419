"""What the window, the inspector and scripts ask of a game's plugins. `App.add_hook` replaces one."""

from tomlplay.ecs.hooks import (
    Hook,
    Preferences,
    Target,
    button_at,
    collider_outlines,
    find_button,
    is_overlay,
    kept_entities,
    obstacle_edges,
    reach_button,
    show_preferences,
    sprite_outlines,
    unsaved_scenes,
    usable_controls,
    wanted_music,
    window_title,
)

__all__ = [
    "Hook",
    "Preferences",
    "Target",
    "button_at",
    "collider_outlines",
    "find_button",
    "is_overlay",
    "kept_entities",
    "obstacle_edges",
    "reach_button",
    "show_preferences",
    "sprite_outlines",
    "unsaved_scenes",
    "usable_controls",
    "wanted_music",
    "window_title",
]
