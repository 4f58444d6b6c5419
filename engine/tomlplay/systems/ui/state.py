"""What the widgets remember from tick to tick."""

from dataclasses import dataclass, field

from tomlplay import World
from tomlplay.systems.ui.tree import Tree, palette_of

NOWHERE = "(none)"
"""As the focus: the player has left the control that would have it by default."""


@dataclass
class WidgetState:
    """A scene's focus and the edit in progress. Widgets are named by their paths."""

    focus: str = ""
    """Empty while the focus is where it starts."""
    editing: str = ""
    """The field whose `draft` has yet to reach its var."""
    draft: str = ""
    caret: int = 0
    selected: bool = False
    """Whether all of the draft is selected."""
    rebinding: str = ""
    """The button that waits for a key."""
    note: str = ""
    """What the list of keys has to say about the last change."""
    kept: list[str] = field(default_factory=list)
    """Keys that went down on a widget and are still held. The rules do not see their release."""
    repeating: str = ""
    """The one of those that acts again while it is held."""
    repeats_at: float = 0
    """In the scene's time."""
    _tree: Tree | None = field(default=None, init=False, repr=False, compare=False)


@dataclass
class ListState:
    """How a scene's lists are scrolled, and where in one the focus was."""

    scrolls: dict[str, float] = field(default_factory=dict)
    """By path, for those that are not at their start."""
    follows_focus: bool = True
    """False from when the player scrolls until a key works a control."""
    dragged: str = ""
    """The list whose scrollbar is held."""
    focus_written: str = ""
    focus_indices: list[int] = field(default_factory=list)
    """The `written_path` and `indices` of the focus, by which another takes it if its item goes."""


def tree_of(world: World) -> Tree:
    state = world.resource(WidgetState)
    tree = state._tree
    stale = tree is None or tree.world is not world or tree.scene is not world.scene
    if tree is None or stale or (tree.theme_varies and tree.palette != palette_of(tree.theme)):
        tree = state._tree = Tree(world)
    return tree
