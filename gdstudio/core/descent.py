"""Carrying out a plan, a stretch at a time."""

from collections.abc import Iterator

import numpy as np

from gdstudio.core.arrays import Floats
from gdstudio.core.lanes import lane_stretch, suits_lanes
from gdstudio.core.plan import Plan
from gdstudio.core.stretches import plain_stretch
from gdstudio.core.trace import Trace

_HOPELESS_GROWTH = 1e12
_STEPS_WORTH_SEEING = 25  # a diverging run keeps at least these: the overshoots are the lesson
_OVERFLOW = 1e250  # leaves room to convert such parameters to the data's units


def descend(plan: Plan, *, lanes: bool = True) -> Iterator[Trace]:
    """Yield the trace so far every few milliseconds; the last one is finished."""
    objective = plan.problem.objective
    # Each parameter's history lies together in memory, which is how the plots read it.
    thetas = np.empty((plan.problem.parameters, plan.steps + 1)).T
    costs = np.empty(plan.steps + 1)
    thetas[0], costs[0] = plan.start, objective.costs(np.array([plan.start] * 2))[0]
    hopeless = _HOPELESS_GROWTH * max(costs[0], plan.problem.flat_cost, plan.forecast.tolerance)
    stretch = lane_stretch if lanes and suits_lanes(plan) else plain_stretch

    done, blew_up = 0, False
    yield Trace(thetas[:1], costs[:1], finished=False)
    while done < plan.steps and not blew_up:
        with np.errstate(all="ignore"):
            path = stretch(plan, thetas[done].copy(), done)
            ahead = slice(done + 1, done + 1 + len(path))
            thetas[ahead] = path
            # With the row before, since numpy would round a lone row's sums differently.
            costs[ahead] = objective.costs(thetas[done : ahead.stop])[1:]
        kept = _steps_before_blowing_up(costs[ahead], done, hopeless)
        blew_up = kept is not None
        done += len(path) if kept is None else kept
        yield Trace(thetas[: done + 1], costs[: done + 1], blew_up or done == plan.steps, blew_up)


def _steps_before_blowing_up(costs: Floats, done: int, hopeless: float) -> int | None:
    """How many of a stretch's steps to keep, if the run ends in it."""
    if costs.max() <= min(hopeless, _OVERFLOW):
        return None
    overflowed = ~(costs <= _OVERFLOW)
    seen_enough = done + 1 + np.arange(len(costs)) >= _STEPS_WORTH_SEEING
    ends = np.flatnonzero(overflowed | ((costs > hopeless) & seen_enough))
    return int(ends[0] + (not overflowed[ends[0]])) if len(ends) else None
