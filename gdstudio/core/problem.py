"""A cost to minimise, with what can be known about it without descending."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from gdstudio.core.arrays import Floats
from gdstudio.core.dataset import Dataset
from gdstudio.core.generator import Recipe
from gdstudio.core.objective import SquaredError
from gdstudio.core.scaling import Scaling
from gdstudio.core.summary import Summary

Source = Dataset | Recipe


class Problem:
    """Parameters here are in the descent's units, except `exact`."""

    def __init__(
        self, source: Source, data: Dataset, summary: Summary, cost: str, scale: str
    ) -> None:
        self.source, self.data, self.summary = source, data, summary
        self.cost, self.scale = cost, scale
        self.parameters = data.features + 1
        self.scaling = Scaling.named(scale, summary)
        self.objective = SquaredError(data, summary, self.scaling, cost)

        self.exact = summary.best_fit()
        self.minimum = self.scaling.summary(summary).best_fit()
        flat_line = np.r_[summary.means[-1], np.zeros(data.features)]
        costs = self.objective.costs(np.array([self.minimum, flat_line]))
        self.lowest_cost, self.flat_cost = costs.tolist()

        # The Hessian is 2·weight·XᵀX, so its eigenvalues come from X's singular values.
        x, _, weight = self.objective.whole_set
        _, strengths, directions = np.linalg.svd(x.T, full_matrices=False)
        self.curvatures: Floats = 2 * weight * strengths[: summary.rank] ** 2
        self.directions: Floats = directions[: summary.rank]

    @classmethod
    def of(cls, source: Source, cost: str, scale: str, known: Sequence["Problem"]) -> "Problem":
        """Reuse what `known` problems have worked out, so a new α costs nothing per row."""
        related = [problem for problem in known if problem.source == source]
        for problem in related:
            if (problem.cost, problem.scale) == (cost, scale):
                return problem
        if related:
            return cls(source, related[0].data, related[0].summary, cost, scale)
        data = source.generate() if isinstance(source, Recipe) else source
        return cls(source, data, Summary.of(data), cost, scale)

    @property
    def alpha_limit(self) -> float:
        """The rate above which batch descent diverges: 2 / λmax."""
        return float(2 / self.curvatures[0])

    @property
    def condition(self) -> float:
        """How many times steeper the bowl curves across than along: λmax / λmin."""
        return float(self.curvatures[0] / max(self.curvatures[-1], self.curvatures[0] * 1e-100))

    @cached_property
    def other_scaling(self) -> "Problem":
        """The same problem with feature scaling switched the other way."""
        scale = "standardize" if self.scale == "none" else "none"
        return Problem(self.source, self.data, self.summary, self.cost, scale)

    @property
    def needs_scaling(self) -> bool:
        return self.scale == "none" and self.condition > 50 * self.other_scaling.condition

    def excess_by_direction(self, theta: Floats) -> Floats:
        """The cost above the minimum, split among the bowl's axes, steepest first."""
        return self.curvatures / 2 * (self.directions @ (theta - self.minimum)) ** 2

    def nearest_minimum(self, theta: Floats) -> Floats:
        """Where many lines tie for best, the one that a descent from `theta` reaches."""
        if self.summary.rank == self.parameters:
            return self.minimum
        return theta - self.directions.T @ (self.directions @ (theta - self.minimum))

    def notes(self) -> list[str]:
        """Why the data cannot settle every parameter, if they cannot."""
        names, notes = self.data.x_names, []
        if self.data.rows < self.parameters:
            return [
                f"There are more parameters ({self.parameters}) than rows ({self.data.rows}), "
                "so many fits are equally good."
            ]
        for index in np.flatnonzero(self.summary.deviations[:-1] == 0):
            notes.append(f"{names[index]} is constant, so it cannot be told from the intercept.")
        if repeated := [names[index] for index in self.summary.redundant_features()]:
            notes.append(
                f"{', '.join(repeated[:-1])} and {repeated[-1]} duplicate one another, so many "
                "fits are equally good."
            )
        return notes
