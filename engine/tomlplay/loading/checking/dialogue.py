"""Checks the passages of data/dialogue-box.toml, whose choices name each other inside their text."""

from tomlplay.base.faults import Fault, Report, suggest
from tomlplay.loading.files.tree import Node


def check_dialogue(root: Node, report: Report) -> None:
    if "dialogue_passage" not in root.entries("vars"):
        return
    passages = root.entries("data", "dialogue")
    for passage in passages.values():
        for page in passage.value if isinstance(passage.value, list) else ():
            if isinstance(text := page.value, str) and text.startswith(">") and "->" in text:
                name = text.split("->")[1].strip()
                if name and "{" not in name and name not in passages:
                    place = page.locate(text.index(name, text.index("->")))
                    report.add(Fault(f"there is no passage called {name!r:.80}", place, suggest(name, passages)))
