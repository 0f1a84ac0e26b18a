"""The verdict on a finished run, in plain words, with what to try next."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from gdstudio.core.numbers import count, show, show_apart
from gdstudio.core.plan import Plan
from gdstudio.core.remedies import STANDARDIZE, Fix, better_alpha, calm_the_noise, finish_in_time
from gdstudio.core.trace import Trace

Outcome = Literal["Converged", "Too slow", "Oscillating", "Hovering", "Diverged"]


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    reason: str
    fixes: tuple[Fix, ...] = ()

    @property
    def status(self) -> str:
        return self.outcome.lower() if self.outcome in ("Converged", "Diverged") else "unfinished"

    def __str__(self) -> str:
        return f"{self.outcome}: {self.reason}"


def diagnose(plan: Plan, trace: Trace) -> Verdict:
    problem, forecast = plan.problem, plan.forecast
    if trace.blew_up:
        return _diverged(plan)
    excess = problem.excess_by_direction(trace.thetas[-1])
    if excess.sum() <= forecast.tolerance:
        return _converged(plan, trace)
    if _keeps_growing(plan, trace):
        return _diverged(plan)
    if plan.batches.whole:
        overshooting = plan.alpha * problem.curvatures > 1
        if plan.alpha >= problem.alpha_limit or excess[overshooting].sum() > excess.sum() / 2:
            return _oscillating(plan)
        return _too_slow(plan, float(excess.sum()))
    if plan.alpha * forecast.curvatures[0] >= 2:
        return _oscillating(plan)
    # What an average batch would have removed by now, but is still there, is noise.
    late = trace.costs[-max(1, trace.steps // 10) :]
    floor = max(float(np.mean(late)) - problem.lowest_cost, forecast.tolerance)
    if forecast.excess_after(plan.alpha, trace.steps - len(late) + 1) > floor / 2:
        swings = plan.alpha * forecast.curvatures[0] > 1.8
        return _oscillating(plan) if swings else _too_slow(plan, float(excess.sum()))
    return _oscillating(plan) if floor > problem.flat_cost else _hovering(plan, floor)


def _keeps_growing(plan: Plan, trace: Trace) -> bool:
    costs, forecast = trace.costs, plan.forecast
    if costs[-1] <= costs[0] or plan.alpha * forecast.steepest_batch <= 2:
        return False
    if plan.batches.whole:
        return bool(costs[-1] > costs[0] * (1 + 1e-9))  # at the limit itself, only rounding grows
    ordinary = max(costs[0], plan.problem.flat_cost)
    if costs[-1] > 10_000 * ordinary:
        return True
    # Noise lifts the cost now and then; divergence lifts its typical level, far or for a reason.
    third = max(1, len(costs) // 3)
    earlier, late = np.median(costs[-2 * third : -third]), np.median(costs[-third:])
    unstable = plan.alpha * forecast.curvatures[0] > 2
    far = late > 100 * ordinary
    return bool(late > max(earlier, costs[0]) and (unstable or far))


def _converged(plan: Plan, trace: Trace) -> Verdict:
    away = np.flatnonzero(trace.costs[:-1] > plan.problem.lowest_cost + plan.forecast.tolerance)
    if not len(away):
        return Verdict("Converged", "the start was already at the minimum.")
    lowest = plan.problem.lowest_cost
    shown = show(lowest if lowest > 1e-12 * plan.forecast.tolerance else 0)
    steps = count(int(away[-1]) + 1, "step")
    if not plan.batches.whole and away[-1] > 0.99 * trace.steps and lowest > 0:
        return Verdict("Converged", f"the last step landed on the minimum cost of {shown}.")
    return Verdict("Converged", f"the cost settled at its minimum of {shown} after {steps}.")


def _diverged(plan: Plan) -> Verdict:
    alpha, limit = show_apart(plan.alpha, plan.problem.alpha_limit)
    if plan.batches.whole:
        reason = f"the rate {alpha} is above this data's limit of {limit}."
    else:
        reason = (
            f"the rate {alpha} is too large for steps on {count(plan.batches.size, 'row')}. This "
            f"data's limit of {limit} is exact only for batch descent."
        )
    return _with_scaling("Diverged", reason, plan, "Unscaled features make the cost this steep.")


def _oscillating(plan: Plan) -> Verdict:
    alpha, limit = show_apart(plan.alpha, plan.problem.alpha_limit)
    if not plan.batches.whole:
        reason = f"at the rate {alpha}, steps overshoot and bounce around the bowl."
    elif plan.alpha > plan.problem.alpha_limit * (1 + 1e-12):
        reason = f"the rate {alpha} is above this data's limit of {limit}, so the swings will grow."
    else:
        reason = f"at the rate {alpha}, each step overshoots the valley. The limit is {limit}."
    return _with_scaling("Oscillating", reason, plan, "Unscaled features make the valley narrow.")


def _too_slow(plan: Plan, excess: float) -> Verdict:
    problem, forecast = plan.problem, plan.forecast
    reason = (
        f"the cost is still {show(excess, 2)} above its minimum after {count(plan.steps, 'step')}."
    )
    brisk = forecast.brisk_alpha()
    rate_can_cure = forecast.excess_after(brisk, plan.steps) <= forecast.tolerance
    ravine = f"a ravine (condition number {show(problem.condition, 2)})"
    if problem.needs_scaling and not rate_can_cure:
        return _with_scaling("Too slow", reason, plan, f"Unscaled features make the bowl {ravine}.")
    if problem.condition > 1000 and not rate_can_cure:
        reason += f" Correlated features make the bowl {ravine}."
    elif plan.alpha < better_alpha(plan):
        reason += f" The rate {show(plan.alpha)} is too small."
    else:
        reason += " It needs more epochs."
    return Verdict("Too slow", reason, finish_in_time(plan))


def _hovering(plan: Plan, floor: float) -> Verdict:
    reason = (
        f"each batch pulls its own way, so the cost jitters at a noise floor about "
        f"{show(floor, 2)} above its minimum."
    )
    return Verdict("Hovering", reason, calm_the_noise(plan))


def _with_scaling(outcome: Outcome, reason: str, plan: Plan, blame: str) -> Verdict:
    if plan.problem.needs_scaling:
        return Verdict(outcome, f"{reason} {blame}", (STANDARDIZE, *finish_in_time(plan)))
    return Verdict(outcome, reason, finish_in_time(plan))
