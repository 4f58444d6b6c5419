"""Every snippet of the manual works, and every link in it leads somewhere. support/pages.py has the convention."""

import re
import shutil

import pytest

from support import ROOT
from support.pages import Block, Reader, blocks

PAGES = [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=[page.stem for page in PAGES])


@each_page
def test_the_snippets_run(page, tmp_path, monkeypatch, request):
    if "--screenshot" in page.read_text("utf-8") or "--gif" in page.read_text("utf-8"):
        request.getfixturevalue("headless_gl")
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DISPLAY", raising=False)
    reader, failures = Reader(), []
    for block in blocks(page):
        try:
            reader.follow(block)
        except (AssertionError, ValueError, SyntaxError) as failure:
            failures.append(f"{page.name}:{block.line}: {failure}")
    if failures:
        pytest.fail("\n\n".join(failures), pytrace=False)


@each_page
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text("utf-8"))
    for target, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), f"{page.name} links to {target}"
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
            anchors = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
            assert anchor in anchors, f"{page.name} links to {target}#{anchor}"


@pytest.mark.parametrize(
    ("language", "words", "text"),
    [
        ("toml", {}, "prefabs.dot.velocty = [1, 2]"),
        ("toml", {"fails": ""}, "scenes.play = {}"),
        ("toml", {"more": ""}, "vars.lives = false\nscenes.play.ui.lives.text = '{lives}'"),
        ("toml", {"script": ""}, "steps = [{ tick = 1, expect = 'lives == 4' }]"),
        ("toml", {"skip": ""}, ""),
        ("text", {"output": ""}, "never printed"),
        ("sh", {}, "tomlplay play missing-game"),
        ("sh", {}, "tomlplay play game.toml --no-such-option"),
        ("python", {}, "raise SystemExit(1)"),
    ],
)
def test_a_wrong_snippet_is_caught(tmp_path, monkeypatch, language, words, text):
    monkeypatch.chdir(tmp_path)
    reader = Reader()
    reader.follow(Block(1, "toml", {}, "vars.lives = 3"))
    with pytest.raises(AssertionError):
        reader.follow(Block(2, language, words, text))
