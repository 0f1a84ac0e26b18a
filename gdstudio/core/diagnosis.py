"""The verdict on a finished run, judged from what it did.

Plain descent on a perfect bowl is judged more sharply, from theory, in `bowl_verdicts`.
"""

import math

import numpy as np

from gdstudio.core import bowl_verdicts, limits
from gdstudio.core.fit import Fit
from gdstudio.core.numbers import count, round_down, round_up, show
from gdstudio.core.plan import Plan
from gdstudio.core.remedies import STANDARDIZE
from gdstudio.core.trace import Trace
from gdstudio.core.tuning import tuned_alpha
from gdstudio.core.verdict import Fix, Verdict


def diagnose(plan: Plan, trace: Trace) -> Verdict:
    if not trace.blew_up and _excess(plan, trace) <= plan.tolerance:
        return _converged(plan, trace)
    if forecast := plan.foreseeable:
        return bowl_verdicts.diagnose(plan, forecast, trace)
    with np.errstate(all="ignore"):
        return (
            _runaway(plan, trace)
            or _separable(plan, trace)
            or _stationary(plan, trace)
            or _unsettled(plan, trace)
        )


def _excess(plan: Plan, trace: Trace) -> float:
    problem = plan.problem
    if problem.quadratic:
        return float(problem.quadratic.excess_by_direction(trace.thetas[-1]).sum())
    return math.inf if problem.lowest_cost is None else float(trace.costs[-1] - problem.lowest_cost)


def _converged(plan: Plan, trace: Trace) -> Verdict:
    lowest, last = plan.problem.lowest_cost or 0.0, trace.costs[-1]
    # On a very tight fit, the tolerance can be many times the minimum itself.
    close = plan.tolerance if plan.is_perfect_fit else min(plan.tolerance, 1e-3 * abs(lowest))
    shown = show(0 if plan.is_perfect_fit else lowest)
    if last > lowest + close:
        reason = f"the cost is {show(last)} and its minimum {shown}, a tiny gap for these data."
        return Verdict("Converged", reason)
    away = np.flatnonzero(trace.costs[:-1] > lowest + close)
    if not len(away):
        return Verdict("Converged", "the start was already at the minimum.")
    step = trace.step_of_cost(away[-1] + 1)
    if not plan.batches.whole and step > 0.99 * trace.steps and not plan.is_perfect_fit:
        return Verdict("Converged", f"the last step landed on the minimum cost of {shown}.")
    return Verdict(
        "Converged", f"the cost settled at its minimum of {shown} after {count(step, 'step')}."
    )


def _runaway(plan: Plan, trace: Trace) -> Verdict | None:
    start, last = trace.costs[0], trace.costs[-1]
    usual = max(abs(start), plan.problem.flat_cost, 1e6 * plan.tolerance)
    third = max(1, len(trace.costs) // 3)
    earlier, late = np.median(trace.costs[-2 * third :][:third]), np.median(trace.costs[-third:])
    if plan.problem.lowest_cost is None and last < start - 10 * usual and late < earlier:
        return Verdict(
            "No minimum", f"the cost has fallen to {show(last, 3)}, and is still falling."
        )
    swelling = last > start + 10 * usual and late > 1.5 * abs(earlier)
    if trace.blew_up and last <= start + usual and _next_cost_is_undefined(plan, trace):
        reason = f"step {trace.steps + 1:,} leads to where the cost has no value."
        return Verdict("Undefined", reason, _other_rate(plan, lower=True))
    if trace.blew_up or swelling or last > start + 10_000 * usual:
        reason = f"at the rate {show(plan.alpha)}, the cost keeps growing."
        return _blaming_scale(Verdict("Diverged", reason, _other_rate(plan, lower=True)), plan)
    return None


def _next_cost_is_undefined(plan: Plan, trace: Trace) -> bool:
    objective, theta = plan.problem.objective, trace.thetas[-1]
    ahead = theta - plan.alpha * objective.gradient(theta, objective.whole_set)
    return not abs(plan.problem.cost(ahead)) > limits.LARGEST_COST


def _separable(plan: Plan, trace: Trace) -> Verdict | None:
    fit = plan.problem
    if not (isinstance(fit, Fit) and fit.model.classifies and fit.minimum is None):
        return None
    if fit.summary.deviations[-1] == 0:
        return Verdict("No minimum", "every row is in one class, so the intercept grows for ever.")
    reason = (
        "a boundary separates the classes, so a steeper sigmoid always costs less and the "
        "parameters grow for ever."
    )
    return Verdict("No minimum", reason, (Fix("Add a ridge penalty", {"ridge": 0.01}),))


def _stationary(plan: Plan, trace: Trace) -> Verdict | None:
    """Where the gradient has vanished, the curvature says what kind of place it is."""
    problem, objective, theta = plan.problem, plan.problem.objective, trace.thetas[-1]
    if isinstance(problem, Fit) and problem.model.linear and problem.minimum is not None:
        return None  # convex, so its only resting place is the known minimum
    gradient, first = (objective.gradient(at, objective.whole_set) for at in (theta, plan.start))
    hessian = objective.hessian(theta, objective.whole_set)
    if not np.isfinite([*gradient, *hessian.ravel()]).all():
        return None
    left_to_gain = abs(gradient @ objective.newton_step(theta, gradient, objective.whole_set)) / 2
    small = np.linalg.norm(gradient) <= max(1e-4 * float(np.linalg.norm(first)), 1e-12)
    if not small or left_to_gain > 1e-3 * plan.tolerance:
        return None
    curvatures, cost = (
        np.linalg.eigvalsh(hessian),
        show(trace.costs[-1] * (abs(trace.costs[-1]) > 1e-6 * plan.tolerance)),
    )
    noticeable, unknown = 1e-9 * np.abs(curvatures).max(), problem.lowest_cost is None
    elsewhere = (Fix("Start elsewhere", _another_start(plan)),)
    if curvatures[0] < -noticeable:
        shape = "a peak" if curvatures[-1] < -noticeable else "a saddle"
        reason = f"the gradient has vanished on {shape}, at a cost of {cost}. It is not a minimum."
        return Verdict("Saddle point", reason, elsewhere, at_rest=unknown)
    if curvatures[0] <= noticeable:
        reason = "the gradient has vanished on flat ground, which may not be a minimum."
        return Verdict("Converged" if unknown else "Too slow", reason, elsewhere)
    if problem.lowest_cost is None:
        return Verdict(
            "Converged", f"the gradient has vanished at a local minimum, where the cost is {cost}."
        )
    reason = (
        f"the descent settled at a cost of {cost}, but the lowest is {show(problem.lowest_cost)}."
    )
    return Verdict("Local minimum", reason, elsewhere)


def _unsettled(plan: Plan, trace: Trace) -> Verdict:
    excess = _excess(plan, trace)
    where = (
        f"{show(excess, 2)} above its minimum" if math.isfinite(excess) else show(trace.costs[-1])
    )
    late = (
        trace.costs_from(trace.steps - max(trace.steps // 4, 4))
        if trace.steps >= 4
        else trace.costs
    )
    first_half, second_half = np.array_split(late, 2)
    rises = np.mean(np.diff(late) > 1e-13 * np.abs(late[1:])) > 0.1
    falling = first_half.mean() - second_half.mean() > np.std(second_half)
    moves = np.diff(trace.thetas[-20:], axis=0)
    zigzags = len(moves) > 1 and np.mean((moves[1:] * moves[:-1]).sum(axis=1) < 0) > 0.8
    decay = (
        (Fix("Decay α", {"schedule": "cosine"}),) if plan.settings.schedule == "constant" else ()
    )
    if not plan.batches.whole and rises and not falling:
        reason = f"each batch pulls its own way, so the cost jitters. It is {where}."
        return Verdict("Hovering", reason, decay or _other_rate(plan, lower=True))
    if plan.batches.whole and (rises or (zigzags and not falling)):
        reason = f"steps keep overshooting, and the cost is {where}."
        if plan.settings.cost == "mae" and plan.settings.plays_a_part("cost"):
            reason += " The slope of |e| never shrinks."
        return Verdict("Oscillating", reason, (*_other_rate(plan, lower=True), *decay))
    if plan.problem.lowest_cost is None and not plan.problem.rows and _curves_down(plan, trace):
        reason = f"none is near: the cost is {where}, and the ground curves away down a saddle."
        return Verdict("No minimum", reason)
    reason = f"the cost is still {where} after {count(trace.steps, 'step')}."
    if getattr(plan.optimizer, "weight_decay", 0):
        reason += " Weight decay also holds it back."
    if plan.rates(np.array([trace.steps - 1]))[0] < plan.alpha / 100:
        reason += " The rate decayed before it arrived."
    most = limits.most_steps(plan.problem.parameters) // plan.batches.per_epoch
    epochs = min(int(round_up(plan.epochs * 5)), most)
    longer = (Fix(f"Use {count(epochs, 'epoch')}", {"epochs": epochs}),) * (epochs > plan.epochs)
    return _blaming_scale(
        Verdict("Too slow", reason, (*_other_rate(plan, lower=False), *longer)), plan
    )


def _curves_down(plan: Plan, trace: Trace) -> bool:
    objective = plan.problem.objective
    return bool(np.linalg.det(objective.hessian(trace.thetas[-1], objective.whole_set)) < 0)


def _other_rate(plan: Plan, *, lower: bool) -> tuple[Fix, ...]:
    alpha = plan.optimizer.natural_alpha or tuned_alpha(plan)
    if lower and alpha >= plan.alpha:
        alpha = round_down(plan.alpha / 3)
    if not lower and alpha <= plan.alpha:
        return ()
    return (Fix(f"Use α = {show(alpha)}", {"alpha": alpha, "scale": plan.problem.scale}),)


def _another_start(plan: Plan) -> dict[str, object]:
    """Closer to the best known minimum, or nudged off the line that led here."""
    start, best = plan.start, plan.problem.nearest_minimum(plan.start)
    moved = (
        start + 0.1 * np.arange(1, len(start) + 1) if best is None else best + 0.2 * (start - best)
    )
    return {"start": [float(f"{value:.3g}") for value in plan.problem.scaling.to_data_units(moved)]}


def _blaming_scale(verdict: Verdict, plan: Plan) -> Verdict:
    if not plan.problem.needs_scaling:
        return verdict
    reason = f"{verdict.reason} Unscaled features make the cost a narrow ravine."
    return Verdict(verdict.outcome, reason, (STANDARDIZE, *verdict.fixes)[:2])
