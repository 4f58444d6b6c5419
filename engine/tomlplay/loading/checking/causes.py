"""Points errors at a cause that lies elsewhere in the files."""

from tomlplay.base.faults import Report
from tomlplay.language.analysis.uses import Usage
from tomlplay.language.ir.units import Global, Member
from tomlplay.loading.checking.reader import QUOTED_NUMBER
from tomlplay.loading.files.tree import Node
from tomlplay.loading.merging.extends import EXTENDABLE
from tomlplay.schema.collections import NEVER_FILLED
from tomlplay.schema.types import TEXT


def blame_quotes(root: Node, usage: Usage, report: Report) -> None:
    """A var written as "5" or "true" or "[0] * 4" is text, which is no fault until it is used as something else."""
    owners = [root, *(owner for section in EXTENDABLE for owner in root.entries(section).values())]
    quoted = {
        name: node
        for owner in owners
        for name, node in owner.entries("vars").items()
        if isinstance(node.value, str) and _unquoted(node.value)
    }
    by_line = {
        (span.place.source, span.place.line): referent.name
        for span, referent in (usage.references() if quoted else ())
        if isinstance(referent, Global | Member) and referent.type is TEXT and referent.name in quoted
    }
    for fault in report.faults if by_line else ():
        if (
            fault.place
            and "text" in fault.message + fault.hint
            and (name := by_line.get((fault.place.source, fault.place.line)))
        ):
            cause, bare = f"it is in quotes at {quoted[name].place}", _unquoted(quoted[name].value)
            fault.hint = f"'{name}' is text because {cause}: write {name} = {bare:.100}"


def point_at_texts(root: Node, usage: Usage, report: Report) -> None:
    """Where a var is refused for being text, the slip may be in its first value."""
    refused = {fault.place: fault for fault in report.faults if fault.message.endswith("but it is text")}
    for span, referent in usage.references() if refused else ():
        if (fault := refused.get(span.place)) and isinstance(referent, Global) and "in quotes at" not in fault.hint:
            node = root.find("vars", referent.name)
            fault.notes += [f"'{referent.name}' is text because of its value at {node.place}"] if node else []


def _unquoted(text: str) -> str:
    """How to write what a text looks like. Empty if it looks like nothing but text."""
    if QUOTED_NUMBER.fullmatch(text) or text.lower() in ("true", "false"):
        return text.strip().lower().replace(",", ".")
    if text.startswith("{{") and text.endswith("}}") and ":" in text:
        return f'"{{ {text[1:-1]} }}"'
    return f'"{{{text}}}"' if text.startswith("[") and "]" in text and "{" not in text else ""


def drop_guessed(report: Report, before_guessing: Report) -> None:
    """Where the code that fills a list has a fault, the list has no type, or one that is wrongly guessed from a use."""
    certain = {(fault.place, fault.message) for fault in before_guessing.faults if NEVER_FILLED not in fault.message}
    errors = [fault for fault in report.faults if fault.severity == "error"]
    if len(doubtful := [fault for fault in errors if (fault.place, fault.message) not in certain]) < len(errors):
        report.withdraw(doubtful)
