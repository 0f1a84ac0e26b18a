"""Choosing a plot's range, and keeping it still for as long as it serves."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from gdstudio.core.arrays import Floats
from gdstudio.core.problem import Problem
from gdstudio.gui.plots.canvas import Ranges


class SteadyFrame:
    """Holds a range until what it must show no longer fits, or has shrunk to a corner of it."""

    def __init__(self) -> None:
        self._held: Ranges | None = None
        self._space: Hashable = None

    def around(self, space: Hashable, needed: Ranges, roomy: Ranges) -> Ranges:
        """`space` says what the axes measure; `roomy` is the range to take if a new one is due."""
        held = self._held if space == self._space else None
        if not held or not all(
            held[low] <= needed[low]
            and needed[high] <= held[high]
            and held[high] - held[low] <= 1.8 * (roomy[high] - roomy[low])
            for low, high in ((0, 1), (2, 3))
        ):
            held = roomy
        self._held, self._space = held, space
        return held


class BowlFrame(NamedTuple):
    needed: Ranges
    roomy: Ranges
    equal: bool  # whether the bowl is readable with both axes to one scale


def frame_bowl(
    problem: Problem, pair: list[int], best: Floats, starts: Floats, *, wide: bool
) -> BowlFrame:
    """Room for the starts, the minimum and any stable first step: the same for every such α."""
    x, _, weight = problem.objective.whole_set
    steepness = np.linalg.norm(x[pair], axis=1)
    steepness[steepness == 0] = steepness.max() or 1
    equal = bool(steepness.max() < 15 * steepness.min())
    if equal:
        steepness[:] = steepness.max()
    offsets = starts - best
    # The furthest that a stable step can throw the start is to its mirror image in the valley.
    across_valley = np.linalg.svd(x[pair].T, full_matrices=False)[2][0]
    mirrored = offsets - 2 * np.outer(offsets @ across_valley, across_valley)
    spread = np.sqrt(problem.flat_cost / weight)
    reach = max(np.abs(offsets * steepness).max(), spread) or steepness.max()
    around = np.maximum(reach / steepness, 1e-9 * np.abs(best)) * (2.2 if wide else 0.35)
    points = best + np.vstack([offsets, mirrored, around, -around])
    low, high = points.min(axis=0), points.max(axis=0)

    def ranges(margin: float) -> Ranges:
        room = margin * (high - low)
        (left, bottom), (right, top) = (low - room).tolist(), (high + room).tolist()
        return left, right, bottom, top

    return BowlFrame(ranges(0.02), ranges(0.08), equal)
