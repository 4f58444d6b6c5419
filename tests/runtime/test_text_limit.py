"""`total_text` bounds all the text that a run holds, and no more than that."""

import json

import pytest

from support.games import fault_within, rule, said
from tomlplay import Fault
from tomlplay.base.limits import Limits
from tomlplay.persistence.state import state_as_json, state_of
from tomlplay.testing import play

LIMITS = Limits(total_text=300_000)


def pages(count=1000, words="", letter="x"):
    return f"""
vars = {{ long = "{letter * 1000}", n = 0 }}
prefabs.page.vars = {{ words = "{words}", size = 0 }}
scenes.play.spawn.page = {count}
"""


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (pages(words="{long}{index}"), "prefabs.page"),
        (pages(100, "{long}{index}", "😀"), "prefabs.page"),
        (pages(100, "n{index}") + rule(each="page", do="page.words += long"), "page.words +="),
        (pages() + rule(each="page", do=["n = n + 1", "page.words = f'{long}{n}'"]), "page.words ="),
        (pages() + rule(each="page", do="page.size = len(f'{long}{page.id}')"), "len("),
        (pages(8000) + rule(each="page", do="page.words = f'{page.id}'"), "page.words ="),
        (pages(200) + rule(each="page", do=["a = f'{long}{page.id}'", "b = a + '!'", "page.size = len(b)"]), "b ="),
        (pages(50) + rule(do="spawn(page, words=f'{long}{count(page)}', count=50)"), "spawn("),
        (pages(100, "{long}{index}") + rule(do="push(play)"), "prefabs.page"),
        (
            pages()
            + rule(on="event(say)", do="n += len(say.words)")
            + rule("say", each="page", do=["n = n + 1", "emit(say, words=f'{long}{n}')"]),
            "emit(",
        ),
    ],
    ids=["made", "wide", "grown", "singly", "passing", "numbers", "locals", "spawned", "scenes", "events"],
)
def test_too_much_is_refused_at_its_line(text, line):
    fault = fault_within(text, 8, limits=LIMITS)
    assert "--limit total-text=" in said(fault)
    assert line in fault.place.excerpt()
    play(text).step(8)


@pytest.mark.parametrize(
    "text",
    [
        pages(5000, "{long}") + rule(each="page", do="page.words = f'{long}{page.id % 3}'"),
        pages(100, "{long}{index}") + rule(each="page", do="page.words = f'{long}{page.id + time}'"),
        pages(100, "{long}{index}") + rule(each="page", do="destroy(page)") + rule("new", do="spawn(page, count=100)"),
        pages(200, "{long}{index}") + rule(do="goto(play)"),
        pages() + rule(each="page", do="n = n + len(f'{long}{n}')"),
    ],
    ids=["shared", "replaced", "destroyed", "closed", "passing"],
)
def test_text_that_is_shared_or_let_go_leaves_room(text):
    assert play(text, limits=LIMITS).step(20).game.run.tick == 20


def test_the_refusal_gives_the_same_tick_and_size_each_time():
    text = pages(100, "n{index}") + rule(on="every(0.1)", each="page", do="page.words += long")
    fault = fault_within(text, 60, limits=LIMITS)
    assert fault.message.startswith("312,836 bytes")  # 100 texts of just over 1,000 characters, and 100 of 2,000
    assert fault.notes == ["at tick 12, in the scene 'play'"]


@pytest.mark.parametrize(("words", "count"), [("{long}", 300), (r"a\n" * 50, 20), ("a", 1000)])
def test_labels_count_even_where_they_share_a_text(words, count):
    text = pages(count) + f'scenes.play.ui.tag = {{ each = "page", text = "{words}" }}'
    with pytest.raises(Fault, match="bytes of labels") as caught:
        play(text, limits=LIMITS).game.paint()
    assert "ui.tag" in caught.value.place.excerpt()
    assert len(play(text).game.paint().text_lines) >= count


def test_json_in_pieces_is_the_whole_state_oldest_first():
    text = pages(3000, "n{index}") + "prefabs.dot.velocity = [1, 0.5]"
    game = play(text + rule(each="page", do="spawn(dot if page.id % 2 > 0 else page)")).step()
    pieces, state = list(state_as_json(game.game)), state_of(game.game)
    assert "".join(pieces) == json.dumps(state)
    assert [entity["id"] for entity in state["entities"]] == list(range(1, 6001))
    assert max(map(len, pieces)) < len("".join(pieces)) / 2


def test_json_that_would_repeat_a_shared_text_past_the_limit_is_refused_before_any_is_given():
    with pytest.raises(Fault, match="bytes of JSON"):
        next(state_as_json(play(pages(words="{long}"), limits=LIMITS).game))


def test_the_pieces_of_a_text_count_as_memory():
    fault = fault_within(pages(2000, "{index % 2}" * 100), 0, limits=Limits(memory=2_000_000))
    assert "--limit memory=" in said(fault)
    assert "{index % 2}" in fault.place.excerpt()
