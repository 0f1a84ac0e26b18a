"""Many runs that differ in one setting, keeping only how each ends."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gdstudio.core import randomness
from gdstudio.core.arrays import Floats
from gdstudio.core.batches import Batches
from gdstudio.core.optimizers import walk
from gdstudio.core.plan import Plan, check
from gdstudio.core.run import unfold
from gdstudio.core.settings import Settings, read_setting
from gdstudio.core.stretches import next_batches

MAX_VALUES = 10_000
MAX_SEEDS = 100


@dataclass(frozen=True, eq=False)
class Sweep:
    """Arrays are (values, seeds). A run that overflowed has an infinite cost."""

    setting: str  # "alpha" or "batch_size"
    values: Floats
    plan: Plan  # the run that is varied
    costs: Floats  # after the last step
    floors: Floats | None  # batch size only: mean cost above the minimum, over the last quarter
    progress: float = 1.0

    @property
    def alpha_limit(self) -> float:
        return self.plan.problem.alpha_limit

    def changes_at(self, index: int) -> dict[str, Any]:
        """The settings that turn the swept run into the one at `values[index]`."""
        plan = self.plan
        fixed = {"alpha": plan.alpha, "epochs": plan.epochs, "scale": plan.problem.scale}
        if self.setting == "alpha":
            return fixed | {"alpha": float(self.values[index])}
        return fixed | {"variant": "mini-batch", "batch_size": int(self.values[index])}


def sweep(
    plan: Plan, setting: str, values: Sequence[float] | None = None, seeds: int | None = None
) -> Iterator[Sweep]:
    """Yield the sweep as it fills in. Further seeds redraw the start and order, not the data."""
    if setting not in ("alpha", "batch_size"):
        raise ValueError(f"a sweep is over alpha or batch_size, not {setting!r}")
    if seeds is None:
        seeds = 1 if setting == "alpha" and plan.batches.whole else 5
    if not (isinstance(seeds, int) and 1 <= seeds <= MAX_SEEDS):
        raise ValueError(f"seeds must be a whole number from 1 to {MAX_SEEDS}, not {seeds!r}")
    given = _usual_values(plan, setting) if values is None else np.ravel(values)
    if not 1 <= len(given) <= MAX_VALUES:
        raise ValueError(f"a sweep takes 1 to {MAX_VALUES:,} values, not {len(given):,}")
    checked = np.array([read_setting(setting, value) for value in given.tolist()], dtype=float)
    costs = np.full((len(checked), seeds), np.inf)
    result = Sweep(setting, checked, plan, costs, None if setting == "alpha" else costs.copy())
    fill = _fill_rates if setting == "alpha" else _fill_batch_sizes
    for seed in range(seeds):
        for share in fill(result, seed):
            yield replace(result, progress=min((seed + share) / seeds, 0.999))
    yield result


def _usual_values(plan: Plan, setting: str) -> Floats:
    if setting == "alpha":
        limit = 2 / plan.forecast.curvatures[0]
        return np.array(
            [float(f"{rate:.3g}") for rate in np.geomspace(limit / 1e4, limit * 3, 100)]
        )
    # Doubling sizes, from the smallest whose run is quick to the whole set.
    rows = plan.batches.rows
    sizes = np.unique(np.minimum(2.0 ** np.arange(25), rows))
    return np.asarray(sizes[(np.ceil(rows / sizes) * plan.epochs <= 1_000_000) | (sizes == rows)])


def _fill_rates(result: Sweep, seed: int) -> Iterator[float]:
    """Every rate descends at once, over the same batches."""
    plan = _redrawn(result.plan, result.plan.settings, seed)
    objective, rates = plan.problem.objective, result.values
    thetas, done = np.tile(plan.start[:, None], len(rates)), 0
    while done < plan.steps:
        batches = [batch.widened() for batch in next_batches(plan, done, len(rates))]
        with np.errstate(all="ignore"):
            thetas = walk(objective, thetas, batches, rates, keep=1)[0]
            costs = objective.costs(thetas.T)
        done += len(batches)
        yield done / plan.steps
    result.costs[:, seed] = np.where(np.isnan(costs), np.inf, costs)


def _fill_batch_sizes(result: Sweep, seed: int) -> Iterator[float]:
    problem = result.plan.problem
    everything = [
        result.plan.settings.changed(**result.changes_at(index))
        for index in range(len(result.values))
    ]
    for settings in everything:
        check(settings, problem.data)
    for index, settings in enumerate(everything):
        plan = _redrawn(result.plan, settings, seed)
        for run in unfold(plan):
            yield (index + run.steps / plan.steps) / len(everything)
        if not run.trace.blew_up and result.floors is not None:
            late = run.costs[-max(1, run.steps // 4) :]
            result.costs[index, seed] = run.cost
            result.floors[index, seed] = max(0.0, late.mean() - problem.lowest_cost)


def _redrawn(plan: Plan, settings: Settings, offset: int) -> Plan:
    settings = settings.changed(seed=(settings.seed + offset) % 2**32)
    changes: dict[str, Any] = {
        "batches": Batches(plan.batches.rows, settings, plan.origin.examples)
    }
    if settings.start == "random":
        changes["start"] = randomness.for_start(settings.seed).randn(len(plan.start))
    return replace(plan, settings=settings, **changes)
