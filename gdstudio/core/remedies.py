"""Changes of settings that cure a run which did not converge."""

import math
from dataclasses import dataclass
from typing import Any

from gdstudio.core.numbers import count, round_down, round_up, show
from gdstudio.core.plan import Plan


@dataclass(frozen=True)
class Fix:
    label: str
    changes: dict[str, Any]


STANDARDIZE = Fix("Standardize", {"scale": "standardize", "alpha": None, "epochs": None})

_PATIENCE = 1_000_000  # steps


def better_alpha(plan: Plan) -> float:
    """A brisk, stable rate; or the plan's own, where a faster one would gain little."""
    forecast = plan.forecast
    brisk = forecast.brisk_alpha()
    too_noisy = 3 * forecast.noise_floor(brisk) > forecast.excess_after(plan.alpha, plan.steps)
    if plan.alpha <= brisk and (too_noisy or plan.alpha >= brisk / 1.5):
        return plan.alpha
    return brisk


def finish_in_time(plan: Plan) -> tuple[Fix, ...]:
    """A better rate, with more epochs if that alone is not enough."""
    alpha = better_alpha(plan)
    epochs = _epochs_needed(plan, alpha)
    changes: dict[str, Any] = {"alpha": alpha, "scale": plan.problem.scale, "epochs": epochs}
    parts = [f"α = {show(alpha)}"] if alpha != plan.alpha else []
    if epochs != plan.epochs:
        parts.append(count(epochs, "epoch"))
    return (Fix(f"Use {', '.join(parts)}", changes),) if parts else ()


def calm_the_noise(plan: Plan) -> tuple[Fix, ...]:
    """A smaller rate lowers the noise floor, if the run can still arrive; batch has no floor."""
    fixes = []
    smaller = round_down(plan.alpha / 3)
    if plan.forecast.steps_to(100 * plan.forecast.tolerance, smaller) <= plan.steps:
        changes = {"alpha": smaller, "scale": plan.problem.scale, "epochs": plan.epochs}
        fixes.append(Fix(f"Use α = {show(smaller)}", changes))

    whole = plan.as_variant("batch")
    alpha = plan.alpha if plan.alpha < plan.problem.alpha_limit else whole.forecast.brisk_alpha()
    changes = {"alpha": alpha, "scale": plan.problem.scale, "epochs": _epochs_needed(whole, alpha)}
    return (*fixes, Fix("Use batch", {"variant": "batch", **changes}))


def _epochs_needed(plan: Plan, alpha: float) -> int:
    """The plan's own epochs, unless more are needed and few enough to wait for."""
    forecast = plan.forecast
    steps = forecast.steps_to(forecast.tolerance, alpha)
    if not plan.steps < steps <= _PATIENCE:
        return plan.epochs
    return min(math.ceil(round_up(steps / plan.batches.per_epoch)), forecast.most_epochs)
