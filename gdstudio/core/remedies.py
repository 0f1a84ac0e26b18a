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


def finish_in_time(plan: Plan) -> tuple[Fix, ...]:
    """A brisk, stable rate, with more epochs if that alone is not enough."""
    forecast = plan.forecast
    alpha = forecast.brisk_alpha()
    if alpha / 1.5 <= plan.alpha <= alpha:
        alpha = plan.alpha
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
