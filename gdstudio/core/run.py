"""A descent and its results, as the window, the command line and Python all see it."""

import math
import operator
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from gdstudio.core.arrays import Floats, Indices
from gdstudio.core.descent import descend
from gdstudio.core.diagnosis import Verdict, diagnose
from gdstudio.core.numbers import count
from gdstudio.core.plan import Plan
from gdstudio.core.trace import Trace


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """Parameters are in the data's own units, intercept first."""

    plan: Plan
    trace: Trace
    verdict: Verdict | None  # None while steps are still being added

    @cached_property
    def thetas(self) -> Floats:
        """(steps + 1, parameters). Row k is the state after k updates."""
        if self.scale == "none":
            return self.trace.thetas
        return self.plan.problem.scaling.to_data_units(self.trace.thetas)

    @property
    def costs(self) -> Floats:
        """(steps + 1,), over the whole training set."""
        return self.trace.costs

    def theta_at(self, step: int) -> Floats:
        """One row of `thetas`, without converting them all."""
        if self.scale == "none":
            return np.array(self.trace.thetas[step])
        return self.plan.problem.scaling.to_data_units(self.trace.thetas[step])

    def batch(self, step: int) -> Indices:
        """The indices of the rows used by update `step`, counted from 1."""
        if not 1 <= operator.index(step) <= self.steps:
            raise ValueError(f"step must be from 1 to {self.steps:,}, not {step}")
        return self.plan.batches.of_step(int(step))

    @property
    def status(self) -> str:
        return self.verdict.status if self.verdict else "unfinished"

    @property
    def diagnosis(self) -> str:
        return str(self.verdict or f"Stopped after {count(self.steps, 'step')}.")

    @property
    def steps(self) -> int:
        return self.trace.steps

    @property
    def epochs(self) -> int:
        return int(self.plan.batches.epoch_of(self.steps))

    @property
    def rows(self) -> int:
        return self.plan.problem.data.rows

    @property
    def alpha(self) -> float:
        return self.plan.alpha

    @property
    def scale(self) -> str:
        return self.plan.problem.scale

    @property
    def theta(self) -> Floats:
        return self.theta_at(-1)

    @property
    def cost(self) -> float:
        return float(self.costs[-1])

    @property
    def exact(self) -> dict[str, Any]:
        return {"theta": self.plan.problem.exact.tolist(), "cost": self.plan.problem.lowest_cost}

    @property
    def alpha_limit(self) -> float:
        return self.plan.problem.alpha_limit

    @property
    def distance(self) -> float:
        """From the last parameters to the minimum."""
        problem = self.plan.problem
        best = problem.scaling.to_data_units(problem.nearest_minimum(self.plan.start))
        return math.dist(self.theta, best)

    @cached_property
    def cost_range(self) -> tuple[float, float]:
        return float(self.costs.min()), float(self.costs.max())

    @cached_property
    def steps_to_one_percent(self) -> int | None:
        """The first step whose cost is within 1% of the minimum, if there is one."""
        lowest = self.plan.problem.lowest_cost
        within = self.costs <= lowest + max(0.01 * lowest, self.plan.forecast.tolerance)
        return int(within.argmax()) if within.any() else None

    @property
    def notes(self) -> list[str]:
        """Rows left out, settings picked, and columns that add nothing."""
        problem = self.plan.problem
        return [*problem.data.notes, *filter(None, [self.plan.picked]), *problem.notes()]

    def as_dict(self) -> dict[str, Any]:
        """The results as plain values, ready for JSON."""
        return {
            "status": self.status,
            "diagnosis": self.diagnosis,
            "steps": self.steps,
            "epochs": self.epochs,
            "rows": self.rows,
            "alpha": self.alpha,
            "scale": self.scale,
            "theta": self.theta.tolist(),
            "cost": self.cost,
            "exact": self.exact,
            "alpha_limit": self.alpha_limit,
            "notes": self.notes,
        }

    def __repr__(self) -> str:
        return f"<Run of {count(self.steps, 'step')}. {self.diagnosis}>"


def unfold(plan: Plan) -> Iterator[Run]:
    """The run as it grows. Stop iterating to cancel it."""
    for trace in descend(plan):
        yield Run(plan, trace, diagnose(plan, trace) if trace.finished else None)


def complete(plan: Plan) -> Run:
    return deque(unfold(plan), maxlen=1)[0]
