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
    """A var written as "5" or "true" is text, which is no fault until it is used as a number or a bool."""
    owners = [root, *(owner for section in EXTENDABLE for owner in root.entries(section).values())]
    quoted = {
        name: node
        for owner in owners
        for name, node in owner.entries("vars").items()
        if isinstance(node.value, str)
        and (QUOTED_NUMBER.fullmatch(node.value) or node.value.lower() in ("true", "false"))
    }
    by_line = {
        (span.place.source, span.place.line): referent.name
        for span, referent in (usage.references() if quoted else ())
        if isinstance(referent, Global | Member) and referent.type is TEXT and referent.name in quoted
    }
    for fault in report.faults if by_line else ():
        if fault.place and "text" in fault.message and (name := by_line.get((fault.place.source, fault.place.line))):
            bare = quoted[name].value.strip().lower().replace(",", ".")
            fault.hint = f"'{name}' is text because it is in quotes at {quoted[name].place}: write {name} = {bare}"


def drop_untyped(report: Report) -> None:
    """A list may lack a type only because the code that fills it has a fault."""
    untyped = [fault for fault in report.faults if NEVER_FILLED in fault.message]
    if sum(fault.severity == "error" for fault in report.faults) > len(untyped):
        report.withdraw(untyped)
