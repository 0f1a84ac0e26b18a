"""The verdict on a finished run, judged from what it did.

Plain descent on a perfect bowl is judged more sharply, from theory, in `bowl_verdicts`.
"""

import math
from itertools import chain

import numpy as np

from gdstudio.core import bowl_verdicts
from gdstudio.core.fit import Fit
from gdstudio.core.numbers import count, round_up, show
from gdstudio.core.plan import Plan
from gdstudio.core.remedies import STANDARDIZE, USE_LINE_SEARCH, another_start, other_rate
from gdstudio.core.trace import Trace
from gdstudio.core.verdict import Fix, Verdict


def diagnose(plan: Plan, trace: Trace) -> Verdict:
    if not trace.blew_up and _excess(plan, trace) <= plan.tolerance:
        return _converged(plan, trace)
    if forecast := plan.foreseeable:
        return bowl_verdicts.diagnose(plan, forecast, trace)
    with np.errstate(all="ignore"):
        return (
            _undefined(plan, trace)
            or _runaway(plan, trace)
            or _separable(plan, trace)
            or _stationary(plan, trace)
            or _bottomless(plan, trace)
            or _newton_stuck(plan, trace)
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


def _undefined(plan: Plan, trace: Trace) -> Verdict | None:
    objective = plan.problem.objective
    if not trace.blew_up or trace.costs[-1] > 100 * plan.usual_cost(trace.costs[0]):
        return None
    if not np.isfinite(objective.gradient(trace.thetas[-1], objective.whole_set)).all():
        reason = f"the cost has no finite slope where step {trace.steps + 1:,} begins."
        return Verdict("Undefined", reason, another_start(plan))
    reason = f"step {trace.steps + 1:,} leads to where the cost has no value."
    return Verdict("Undefined", reason, other_rate(plan, lower=True)) if trace.undefined else None


def _runaway(plan: Plan, trace: Trace) -> Verdict | None:
    costs, third = trace.costs, max(1, len(trace.costs) // 3)
    start, last = costs[0], costs[-1]
    if trace.blew_up and last < start and (verdict := _bottomless(plan, trace)):
        return verdict
    earlier, late = costs[-2 * third :][:third], costs[-third:]
    # A zigzag's median can land on either side, so its peaks must be growing too.
    growing = all(level(late) > 1.5 * abs(level(earlier)) for level in (np.median, np.max))
    swelling = growing and last > start + 10 * plan.usual_cost(trace.costs[0])
    rises = np.diff(late)
    ever_faster = len(rises) >= 5 and rises[0] > 0 and np.all(np.diff(rises) > 0)
    if trace.blew_up or swelling or (ever_faster and last > start):
        reason = f"at the rate {show(plan.alpha)}, the cost keeps growing."
        return _blaming_scale(Verdict("Diverged", reason, other_rate(plan, lower=True)), plan)
    return None


def _bottomless(plan: Plan, trace: Trace) -> Verdict | None:
    """A falling cost proves nothing, so look far ahead: downhill, and along the ground's axes."""
    problem, objective, theta = plan.problem, plan.problem.objective, trace.thetas[-1]
    if problem.rows or problem.lowest_cost is not None:  # no loss is ever below 0
        return None
    hessian = np.nan_to_num(objective.hessian(theta, objective.whole_set), posinf=0, neginf=0)
    axes, gradient = np.linalg.eigh(hessian)[1].T, objective.gradient(theta, objective.whole_set)
    distances = np.geomspace(1e-3, 1e20, 100)[:, None] * (1 + np.abs(theta).max())
    for direction in (-gradient / np.abs(gradient).max(), *axes, *-axes):
        ahead = objective.costs(theta + distances * direction)
        ahead = ahead[: np.argmax(np.r_[ahead, -np.inf] == -np.inf) + 1]  # up to any overflow
        if np.all(np.diff(ahead) < 0) and ahead[-1] < trace.costs[-1] - plan.usual_cost(
            trace.costs[0]
        ):
            shape = "down a saddle" if np.linalg.det(hessian) < 0 else "downhill"
            reason = f"the cost is {show(trace.costs[-1])}, and falls for ever {shape}."
            return Verdict("No minimum", reason)
    return None


def _newton_stuck(plan: Plan, trace: Trace) -> Verdict | None:
    objective, theta = plan.problem.objective, trace.thetas[-1]
    if plan.settings.optimizer != "newton":
        return None
    gradient = objective.gradient(theta, objective.whole_set)
    step = objective.newton_step(theta, gradient, objective.whole_set)
    unexplained = gradient - objective.hessian(theta, objective.whole_set) @ step
    if not np.linalg.norm(unexplained) > np.linalg.norm(gradient) / 2:
        return None
    reason = "the cost slopes here but does not curve, so Newton's method cannot find a step."
    return Verdict("Too slow", reason, (USE_LINE_SEARCH,))


def _separable(plan: Plan, trace: Trace) -> Verdict | None:
    fit = plan.problem
    if not (isinstance(fit, Fit) and fit.model.classifies and fit.minimum is None):
        return None
    if fit.summary.deviations[-1] == 0:
        return Verdict("No minimum", "every row is in one class, so the intercept grows for ever.")
    if fit.measure.ridge:  # there is a minimum, though too far out to compute
        return None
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
        reason = "the gradient has vanished at a sharp point, which may not be a minimum."
        return (
            None
            if gradient.any() or problem.lowest_cost is not None
            else Verdict("Converged", reason)
        )
    left_to_gain = abs(gradient @ objective.newton_step(theta, gradient, objective.whole_set)) / 2
    small = np.linalg.norm(gradient) <= max(1e-4 * float(np.linalg.norm(first)), 1e-12)
    curvatures, last = np.linalg.eigvalsh(hessian), trace.costs[-1]
    # A fitted curve in a hollow is held to the same standard as a model with a known minimum.
    fitted = problem.rows and curvatures[0] > 0 and left_to_gain <= plan.tolerance
    if not (fitted or (small and left_to_gain <= 1e-3 * plan.tolerance)):
        return None
    cost = show(last if abs(last) > 1e-6 * plan.tolerance else 0)
    # Far out on a plateau the ground still curves, but by nothing that could change the cost.
    noticeable = max(1e-9 * np.abs(curvatures).max(), 1e-3 * plan.tolerance / (1 + theta @ theta))
    unknown, elsewhere = problem.lowest_cost is None, another_start(plan)
    if plan.settings.optimizer == "newton":  # it heads for any level place, even uphill
        elsewhere = (USE_LINE_SEARCH, *elsewhere)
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
        return Verdict("Hovering", reason, decay or other_rate(plan, lower=True))
    if plan.batches.whole and (rises or (zigzags and not falling)):
        reason = f"steps keep overshooting, and the cost is {where}."
        if plan.settings.cost == "mae" and plan.settings.plays_a_part("cost"):
            reason += " The slope of |e| never shrinks."
        return Verdict("Oscillating", reason, chain(other_rate(plan, lower=True), decay))
    reason, freed = f"the cost is still {where} after {count(trace.steps, 'step')}.", []
    if getattr(plan.optimizer, "weight_decay", 0):
        reason += " Weight decay also holds it back."
        freed.append(Fix("Drop the weight decay", {"weight_decay": 0.0}))
    if (
        plan.rates(np.array([trace.steps - 1]))[0] < plan.alpha / 100
        and plan.settings.schedule != "warm-up"
    ):
        reason += " The rate decayed before it arrived."
        freed.append(Fix("Hold α constant", {"schedule": "constant"}))
    epochs = min(int(round_up(plan.epochs * 5)), plan.most_epochs)
    longer = (Fix(f"Use {count(epochs, 'epoch')}", {"epochs": epochs}),) * (epochs > plan.epochs)
    fixes = chain(freed, other_rate(plan, lower=False), longer)
    return _blaming_scale(Verdict("Too slow", reason, fixes), plan)


def _blaming_scale(verdict: Verdict, plan: Plan) -> Verdict:
    if not plan.problem.needs_scaling or plan.settings.optimizer == "newton":  # blind to units
        return verdict
    reason = f"{verdict.reason} Unscaled features make the cost a narrow ravine."
    return Verdict(verdict.outcome, reason, chain([STANDARDIZE], verdict.suggestions))
