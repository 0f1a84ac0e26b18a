"""What a rate will do on a problem, worked out from the bowl's curvature alone.

Along an axis of curvature λ, each step multiplies the distance to the minimum by 1 − αλ.
"""

import math
from dataclasses import dataclass

import numpy as np

from gdstudio.core import limits
from gdstudio.core.arrays import Floats
from gdstudio.core.batches import Batches
from gdstudio.core.numbers import round_down, round_up
from gdstudio.core.problem import Problem

_WATCHABLE_STEPS = 500
_MOST_PICKED_STEPS = 100_000
_MOST_PICKED_EXAMPLES = 20_000_000


@dataclass(frozen=True)
class Forecast:
    problem: Problem
    batches: Batches
    start: Floats

    @property
    def tolerance(self) -> float:
        """How far above the minimum a converged run's cost may be."""
        if self.problem.summary.deviations[-1] > 0:
            return 1e-6 * float(self.problem.flat_cost)
        # A flat line fits constant y perfectly, and no descent reaches a cost of exactly 0.
        costs = self.problem.objective.costs(np.array([0 * self.start, self.start]))
        return 1e-12 * float(costs[0] or costs[1])

    @property
    def curvatures(self) -> Floats:
        """Of an average batch's cost. Under sse it is flatter than the whole set's."""
        return self.problem.curvatures * self.problem.objective.share(self.batches.size)

    @property
    def steepest_batch(self) -> float:
        """No batch's cost curves more than this, so below 2 over it no step can overshoot."""
        if self.batches.whole:
            return float(self.curvatures[0])
        objective, size = self.problem.objective, self.batches.size
        return float(2 * objective.weight(size) * size * objective.longest_row)

    def excess_after(self, alpha: float, steps: int) -> float:
        """The cost left above the minimum, were every batch an average one."""
        with np.errstate(over="ignore", invalid="ignore"):
            shrink = np.abs(1 - alpha * self.curvatures) ** (2 * steps)
            return float(np.nansum(self.problem.excess_by_direction(self.start) * shrink))

    def noise_floor(self, alpha: float) -> float:
        """Roughly how far above the minimum a run hovers, because its batches disagree."""
        if self.batches.whole:
            return 0.0
        pull = alpha * float(self.curvatures.sum())
        # The smallest batch disagrees most, and it is the one that ends every epoch.
        return float(pull * self.problem.lowest_cost / (2 * self.batches.last_size))

    def steps_to(self, excess: float, alpha: float) -> float:
        """Enough steps to bring the cost within `excess` of the minimum; infinite if none are."""
        parts = self.problem.excess_by_direction(self.start)
        allowed = max(excess / len(parts), 1e-300)
        pull = alpha * self.curvatures[parts > allowed]
        if np.any(pull >= 2):
            return math.inf
        with np.errstate(divide="ignore", over="ignore"):
            decay = -2 * np.log1p(-np.minimum(pull, 2 - pull))
            steps = (np.log(parts[parts > allowed]) - np.log(allowed)) / decay
        return float(np.ceil(steps.max(initial=1)))

    def brisk_alpha(self) -> float:
        """A round rate about half-way to the limit: quick, yet safely stable."""
        steepest = self.curvatures[0]
        if not self.batches.whole:
            steepest += self.steepest_batch / self.batches.size
        return round_down(1.1 / steepest)

    def watchable_alpha(self) -> float:
        """A round rate slow enough to follow, unless converging in good time needs more."""
        brisk = self.brisk_alpha()
        gentle = min(brisk, round_down(0.11 / self.curvatures[0]))
        needed = gentle * self.steps_to(self.tolerance, gentle) / _WATCHABLE_STEPS
        return min(brisk, round_up(min(brisk, max(gentle, needed))))

    def ample_epochs(self) -> int:
        """Enough, at a watchable rate, to settle the parameters' digits and not just the cost."""
        steps = self.steps_to(self.tolerance * 1e-8, self.watchable_alpha())
        steps = min(max(steps, 100), _MOST_PICKED_STEPS)
        epochs = max(math.ceil(round_up(steps / self.batches.per_epoch)), self.brief_epochs(20))
        return min(epochs, self._most_picked_epochs)

    def brief_epochs(self, wanted: int) -> int:
        """`wanted`, or fewer where an epoch has so many steps that there is no need to wait."""
        return min(wanted, math.ceil(50_000 / self.batches.per_epoch), self._most_picked_epochs)

    @property
    def most_epochs(self) -> int:
        return limits.most_steps(self.problem.parameters) // self.batches.per_epoch

    @property
    def _most_picked_epochs(self) -> int:
        if self.batches.whole:
            return self.most_epochs
        return min(self.most_epochs, _MOST_PICKED_EXAMPLES // self.batches.rows)
