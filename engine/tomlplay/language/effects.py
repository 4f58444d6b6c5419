"""What a piece of code reads and writes, and from that, how its matches may be run."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tomlplay.schema.types import Family

ANYTHING = "anything"
ALIVE = "which entities are alive"
BORN = "which entities exist"


def var_resource(name: str) -> str:
    return f"'{name}'"


class Access(NamedTuple):
    resource: str
    mode: Literal["read", "write", "set", "add", "spawn"]
    """"set" (of a game's or scene's var) and "add" do not look at the old value; "write" is any other change."""
    subject: int | None = None
    """The slot of the binding whose part is touched; None if it could be anybody's."""
    family: Family | None = None
    label: str = ""
    kin: str = ""
    """Accesses of one kin give the same result in any order."""

    def clashes(self, other: Access) -> bool:
        """For two accesses to one resource, whether their order matters."""
        if (self.mode == other.mode and self.mode in ("read", "spawn")) or (self.kin and self.kin == other.kin):
            return False
        return self.family is None or other.family is None or not self.family.codes.isdisjoint(other.family.codes)


@dataclass(eq=False)
class Strategy:
    one_by_one: str = ""
    """Why the matches must run one at a time, if they must."""
    conflicts: set[int] = field(default_factory=set)
    """Bindings through which two matches that share an entity affect each other."""
    put_off: set[Access] = field(default_factory=set)
    """Changes that nothing in the rule looks at, so they can be made afterwards, in order."""


class Accesses:
    """Accesses sorted by resource, so that finding clashes does not take time in the square of a rule's length."""

    def __init__(self, accesses: Iterable[Access]) -> None:
        self.distinct = list(dict.fromkeys(accesses))
        self._by_resource: dict[str, list[Access]] = {ANYTHING: []}
        for access in self.distinct:
            self._by_resource.setdefault(access.resource, []).append(access)

    def rivals(self, access: Access) -> list[Access]:
        near = [*self._by_resource.get(access.resource, ()), *self._by_resource[ANYTHING]]
        return [other for other in (self.distinct if access.resource == ANYTHING else near) if access.clashes(other)]

    def leave_alone(self, reads: Iterable[Access]) -> bool:
        """Whether none of these can change what `reads` sees."""
        return not any(other.mode != "read" for read in set(reads) for other in self.rivals(read))


def plan_strategy(accesses: Accesses, bindings: int) -> Strategy:
    writes = [access for access in accesses.distinct if access.mode != "read"]
    rivals = {write: accesses.rivals(write) for write in writes}
    blind = {write for write in writes if write.mode in ("set", "add") and (write.subject is None or bindings > 1)}
    while seen := {write for write in blind if not blind.issuperset(rivals[write])}:
        blind -= seen
    strategy = Strategy(put_off=blind)
    for write in writes:
        for other in () if write in blind else rivals[write]:
            if write.subject is not None and other.subject is not None:
                strategy.conflicts |= {write.subject, other.subject}
            elif not strategy.one_by_one:
                strategy.one_by_one = _reason(write, rivals[write])
    return strategy


def _reason(write: Access, rivals: list[Access]) -> str:
    if write.resource == ANYTHING:
        return f"{write.label} could change anything"
    reads = [other for other in rivals if other.mode == "read" and other.subject is None]
    if not reads:
        return f"it changes {write.label or write.resource}, which any match may share"
    if reads[0].resource == ANYTHING:
        return f"{reads[0].label} could read anything that it changes"
    return f"it both reads and changes {reads[0].label or reads[0].resource}"
