"""The state of a scene's simulation, as plain data.

pymunk keeps what each contact bore, and a tree of shapes, and neither can be copied exactly. So the state is what
has been done to a new space, tick by tick, and a load does that again. To keep that short, the space is renewed.
"""

from collections.abc import Callable

from tomlplay.arrays import Floats
from tomlplay_rigid.records import Changes, Setup, Wanted
from tomlplay_rigid.simulation import Simulation
from tomlplay_rigid.sleep import Sleep

_RENEWAL_STEPS = 240  # a load plays up to this many again, and a renewal costs about as much as ten


class Journal:
    def __init__(self) -> None:
        self.setup: Setup | None = None
        self.ticks: list[Changes] = []
        self._simulation: Simulation | None = None

    def simulation(self, setup: Setup) -> Simulation:
        """As the last tick left it."""
        if self._simulation is None:
            simulation = Simulation(self.setup or setup)
            for changes in self.ticks:
                simulation.apply(changes)
            self._simulation = simulation
        return self._simulation

    def advance(
        self, setup: Setup, wanted: Wanted, sleep: Sleep, listen: Callable[[Simulation, Floats], None] | None
    ) -> Simulation:
        simulation, ticks = self.simulation(setup), self.ticks
        self._simulation = None  # a fault leaves it half changed
        is_due = len(ticks) * setup.substeps >= _RENEWAL_STEPS
        if setup != simulation.setup:
            sleep.wake_all()
        elif is_due:
            sleep.find_piles(simulation)
        sleep.impose(simulation, wanted, is_new=is_due)
        if is_due or setup != simulation.setup:
            simulation, ticks = Simulation(setup, simulation.close()), []
        changes = simulation.changes_to(wanted)
        simulation.apply(changes, listen)
        self.setup, self.ticks, self._simulation = setup, [*ticks, changes], simulation
        return simulation

    def close(self) -> None:
        if self._simulation:
            self._simulation.close()
            self._simulation = None

    def clear(self) -> None:
        self.close()
        self.setup, self.ticks = None, []
