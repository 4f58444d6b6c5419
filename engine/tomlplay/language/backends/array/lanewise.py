"""Works out what arrays cannot, such as an item of a list, by calling generated code for each lane."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import cast

import numpy as np

from tomlplay.base.faults import Fault
from tomlplay.language.backends.array.frames import Frame, Kernel
from tomlplay.language.backends.turns import Turn
from tomlplay.language.ir import nodes as ir
from tomlplay.language.ir.traversal import free_variables, holds_object
from tomlplay.language.library.values import Single, Value, by_lane, gather, lane_count

ForOne = Callable[[ir.Expression], Callable[[Turn, Mapping[ir.Variable, Value]], Single]]
"""The scalar back end."""


def lanewise(node: ir.Expression, for_one: ForOne) -> Kernel:
    variables, function = free_variables(node), cache(lambda: for_one(node))

    def run(frame: Frame) -> Value:
        given, evaluate = [frame.values[variable] for variable in variables], function()
        is_shared = lane_count(*given) is None and not holds_object(node)  # each lane needs a collection of its own
        results = cast(list[Single], frame.world.internal.run.memory.working())
        try:
            for lane in by_lane(given, 1 if is_shared else frame.size):
                results.append(evaluate(frame.turn, dict(zip(variables, lane, strict=True))))
        except Fault as fault:
            fault.rank = int(
                np.min(frame.ranks) if is_shared else np.broadcast_to(frame.ranks, frame.size)[len(results)]
            )
            raise
        return results[0] if is_shared else gather(node.type, results)

    return run
