"""Changes of settings that cure a plain descent on a bowl, worked out from its forecast."""

import math
from typing import Any

from gdstudio.core import limits
from gdstudio.core.forecast import Forecast
from gdstudio.core.numbers import count, round_down, round_up, show
from gdstudio.core.plan import Plan
from gdstudio.core.verdict import Fix

STANDARDIZE = Fix("Standardize", {"scale": "standardize", "alpha": None, "epochs": None})
USE_NEWTON = Fix(
    "Use Newton", {"optimizer": "newton", "variant": "batch", "alpha": None, "epochs": None}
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
    epochs = _epochs_needed(plan.epochs, forecast, alpha)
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
    whole = forecast.with_batches(plan.varied(variant="batch").batches)
    alpha = plan.alpha if plan.alpha < whole.bowl.alpha_limit else whole.brisk_alpha()
    changes = _changes(plan, alpha, _epochs_needed(plan.epochs, whole, alpha))
    return (*fixes, Fix("Use batch", {"variant": "batch", **changes}))


def _changes(plan: Plan, alpha: float, epochs: int) -> dict[str, Any]:
    return {"alpha": alpha, "scale": plan.problem.scale, "epochs": epochs}


def _epochs_needed(epochs: int, forecast: Forecast, alpha: float) -> int:
    """The `epochs` given, unless more are needed and few enough to wait for."""
    steps, per_epoch = forecast.steps_to(forecast.tolerance, alpha), forecast.batches.per_epoch
    if not epochs * per_epoch < steps <= _PATIENCE:
        return epochs
    most = limits.most_steps(forecast.problem.parameters) // per_epoch
    return min(math.ceil(round_up(steps / per_epoch)), most)
