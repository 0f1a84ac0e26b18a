"""Changes of settings that cure a run: from its forecast on a bowl, and elsewhere by trial."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from gdstudio.core import limits
from gdstudio.core.forecast import Forecast
from gdstudio.core.numbers import count, round_down, round_up, show
from gdstudio.core.plan import Plan
from gdstudio.core.tuning import tuned_alpha
from gdstudio.core.verdict import Fix

STANDARDIZE = Fix("Standardize", {"scale": "standardize", "alpha": None, "epochs": None})
USE_NEWTON = Fix(
    "Use Newton", {"optimizer": "newton", "variant": "batch", "alpha": None, "epochs": None}
)
USE_LINE_SEARCH = Fix(
    "Use line search", {"optimizer": "line-search", "alpha": None, "epochs": None}
)

_PATIENCE = 1_000_000  # steps


def better_alpha(plan: Plan, forecast: Forecast) -> float:
    """A brisk, stable rate; or the plan's own, where a faster one would gain little."""
    brisk = forecast.brisk_alpha()
    too_noisy = 3 * forecast.noise_floor(brisk) > forecast.excess_after(plan.alpha, plan.steps)
    if plan.alpha <= brisk and (too_noisy or plan.alpha >= brisk / 1.5):
        return plan.alpha
    return brisk


def finish_in_time(plan: Plan, forecast: Forecast) -> tuple[Fix, ...]:
    """A better rate, with more epochs if that alone is not enough."""
    alpha = better_alpha(plan, forecast)
    epochs = _epochs_needed(plan, forecast, alpha)
    parts = [f"α = {show(alpha)}"] if alpha != plan.alpha else []
    if epochs != plan.epochs:
        parts.append(count(epochs, "epoch"))
    return (Fix(f"Use {', '.join(parts)}", _changes(plan, alpha, epochs)),) if parts else ()


def calm_the_noise(plan: Plan, forecast: Forecast) -> tuple[Fix, ...]:
    """A smaller rate lowers the noise floor, if the run can still arrive; batch has no floor."""
    fixes = []
    smaller = round_down(plan.alpha / 3)
    if forecast.steps_to(100 * plan.tolerance, smaller) <= plan.steps:
        fixes.append(Fix(f"Use α = {show(smaller)}", _changes(plan, smaller, plan.epochs)))
    as_batch = plan.varied(variant="batch")
    whole = forecast.with_batches(as_batch.batches)
    alpha = plan.alpha if plan.alpha < whole.bowl.alpha_limit else whole.brisk_alpha()
    changes = _changes(plan, alpha, _epochs_needed(as_batch, whole, alpha))
    return (*fixes, Fix("Use batch", {"variant": "batch", **changes}))


def other_rate(plan: Plan, *, lower: bool) -> Iterator[Fix]:
    alpha = plan.optimizer.natural_alpha or tuned_alpha(plan)
    if lower and alpha >= plan.alpha:
        alpha = round_down(plan.alpha / 3)
    if alpha >= limits.SMALLEST_ALPHA and (lower or alpha > plan.alpha):
        yield Fix(f"Use α = {show(alpha)}", {"alpha": alpha, "scale": plan.problem.scale})


def another_start(plan: Plan) -> tuple[Fix, ...]:
    """Closer to the best known minimum, or nudged off the line that led here."""
    problem, start = plan.problem, plan.start
    best = problem.nearest_minimum(start)
    nudge = 0.1 * np.arange(1, len(start) + 1) * np.maximum(np.abs(start), 1)
    moved = start + nudge if best is None else best + 0.2 * (start - best)
    typed = np.array([float(f"{value:.3g}") for value in problem.scaling.to_data_units(moved)])
    cost = problem.cost(problem.scaling.from_data_units(typed))
    allowed = abs(cost) < limits.LARGEST_COST and np.abs(typed).max() <= limits.LARGEST_VALUE
    return (Fix("Start elsewhere", {"start": typed.tolist()}),) if allowed else ()


def _changes(plan: Plan, alpha: float, epochs: int) -> dict[str, Any]:
    return {"alpha": alpha, "scale": plan.problem.scale, "epochs": epochs}


def _epochs_needed(plan: Plan, forecast: Forecast, alpha: float) -> int:
    """The plan's own epochs, unless more are needed and few enough to wait for."""
    steps, per_epoch = forecast.steps_to(forecast.tolerance, alpha), plan.batches.per_epoch
    if not plan.epochs * per_epoch < steps <= _PATIENCE:
        return plan.epochs
    return min(math.ceil(round_up(steps / per_epoch)), plan.most_epochs)
