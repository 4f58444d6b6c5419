"""Typewriter text: how much shows of each label that has `reveal`."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from tomlplay import Fault, World, fonts
from tomlplay.checks import suggest
from tomlplay.systems.ui.declarations import Widget
from tomlplay.systems.ui.key_names import Showing
from tomlplay.systems.ui.state import tree_of
from tomlplay.systems.ui.tree import Node


class Typewriter:
    """Enabled in the scenes that have a label with `reveal`."""


@dataclass
class Reveals:
    """A scene's typewriter texts."""

    progress: dict[str, float] = field(default_factory=dict)
    """For each text that shows, its letters times the tick rate, so that whole speeds add up exactly."""
    _asking: set[str] = field(default_factory=set, init=False, repr=False, compare=False)


class _Typed(NamedTuple):
    path: str
    key: str
    """Holds the text, so a label whose text changes starts again, and one that moves in a list does not."""
    speed: float
    whole: float
    """The progress at which it is done."""


def _labels(nodes: list[Node], name: str) -> Iterator[Node]:
    for node in nodes:
        for shown in node.shown() if (name in node.revealing if name else node.revealing) else ():
            yield from [shown] if shown.kind == "label" else _labels(shown.items, name)


def _texts(world: World, name: str = "") -> list[_Typed]:
    """Of the labels with a name, or of all."""
    found, met = [], Counter[str]()
    for label in _labels(tree_of(world).roots, name) if world.scene.has(Widget) else ():
        with world.resource(Showing).device():  # progress is state, so it goes by what rules see
            text = label.table.text
        met[key := f"{label.written_path} {text}"] += 1
        found.append(_Typed(label.path, f"{met[key]} {key}", label.table.reveal, len(text) * world.game.tick_rate))
    return found


def _progress(world: World, text: _Typed) -> float:
    return world.resource(Reveals).progress.get(text.key, 0.0) if text.speed > 0 else text.whole


def advance_reveals(world: World) -> None:
    world.resource(Reveals).progress = {
        text.key: float(min(_progress(world, text) + max(text.speed, 0), text.whole)) for text in _texts(world)
    }


def shares_shown(world: World) -> dict[str, float]:
    """By path, for the labels that are not done. It is a share of the text, so that it suits a translation too."""
    texts = ((text, _progress(world, text)) for text in _texts(world))
    return {text.path: progress / text.whole for text, progress in texts if progress < text.whole}


def visible_lines(text: str, lines: list[str], letters: int) -> list[str]:
    """The first letters of a text, in the lines that all of it is wrapped to."""
    shown, start = [], 0
    for line in lines:
        start = text.index(line, start)  # past any spaces that wrapping has dropped
        shown.append(fonts.first_letters(line, letters - start))
        start += len(line)
    return shown


def check_label_name(name: str, known: set[str]) -> None:
    if name and name not in known:
        hint = suggest(name, sorted(known)) or "give a label `reveal = 40`"
        raise Fault(f"this scene has no label with `reveal` called {name!r:.80}", hint=hint)


def _asked_for(world: World, name: str) -> list[_Typed]:
    check_label_name(name, tree_of(world).revealing if world.scene.has(Widget) else set())
    asking = world.resource(Reveals)._asking
    if name in asking:
        hint = "ask in another widget, or name the label that you mean: text_revealed('NAME')"
        raise Fault("a label's text, or whether it shows, cannot depend on whether it is revealed", hint=hint)
    asking.add(name)
    try:
        return _texts(world, name)
    finally:
        asking.remove(name)


def text_revealed(world: World, label: str = "") -> bool:
    """Whether a label with `reveal` shows all its text, or is hidden. With no name, whether all in the scene do."""
    return all(_progress(world, text) >= text.whole for text in _asked_for(world, label))


def reveal_text(world: World, label: str = "") -> None:
    """Show the rest of a label's text at once. With no name, that of all the scene's labels with `reveal`."""
    world.resource(Reveals).progress |= {text.key: float(text.whole) for text in _asked_for(world, label)}


def restart_text(world: World, label: str = "") -> None:
    """Have a label's text appear afresh, though the next is the same. With no name, all the scene's with `reveal`."""
    for text in _asked_for(world, label):
        world.resource(Reveals).progress.pop(text.key, None)
