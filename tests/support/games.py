"""Short ways to ask what a small game does."""

import json

import pytest

from tomlplay import Fault
from tomlplay.base.faults import Faults
from tomlplay.testing import faults, load, play


def ids(game, prefab=None):
    return [entity["id"] for entity in game.state["entities"] if prefab in (None, entity["prefab"])]


def column(game, key):
    """One part, or one var, of every entity that has it, oldest first."""
    found = ({**entity["vars"], **entity} for entity in game.state["entities"])
    return [entity[key] for entity in found if key in entity]


def rule(name="rule", scene="play", **keys):
    """The TOML of a rule, which runs every tick unless it says otherwise."""
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in ({"on": "tick"} | keys).items()]
    return "\n".join(["", f"[scenes.{scene}.rules.{name}]", *lines, ""])


def only_error(text):
    [error] = [fault for fault in faults(text) if fault.severity == "error"]
    return error


def fault_within(text, ticks, **options):
    """The fault that a game, which must load, has on entry or in its first ticks."""
    loaded = load(text, **options)
    with pytest.raises(Fault) as caught:
        play(loaded).step(ticks)
    return caught.value


def outcome(work):
    """Whether a game "ran", was "refused" or "faulted". Each fault must have a place."""
    try:
        work()
    except Fault as fault:
        errors = fault.faults if isinstance(fault, Faults) else [fault]
        ending = "faulted" if any(note.startswith("at tick") for note in fault.notes) else "refused"
    else:
        return "ran"
    assert all(error.place and error.message for error in errors)
    return ending


def pointed_at(fault):
    """The rest of the line, from the character that a fault points at."""
    return fault.place.source.text[fault.place.offset :].partition("\n")[0]


def said(fault):
    return f"{fault.message} {fault.hint}"


def code_of(text, **options):
    """What the last rule of a game's first scene is compiled to."""
    plan = load(text, **options).plan
    return plan.scenes[plan.start].rules[-1].code
