"""Finding a good learning rate by trying many at once, where theory cannot give one."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdstudio.core.plan import Plan
from gdstudio.core.stretches import fresh_state, walk

_RATES = np.array([float(f"{lead}e{power}") for power in range(-12, 8) for lead in (1, 2, 5)])
_TRIAL_STEPS = 300
_TRIAL_VALUES = 600  # rows × parameters


class Trial(NamedTuple):
    fastest: float  # the rate that keeps the cost lowest
    gentlest: float | None  # the smallest that still arrives, if several do


def tuned_alpha(plan: Plan) -> float:
    return trial(plan).fastest


def trial(plan: Plan) -> Trial:
    """Descend briefly at every round rate, each held constant."""
    settings, remembered = plan.settings, plan.problem.trials
    key = plan.optimizer, plan.batches.size, settings.order, settings.seed, plan.start.tobytes()
    if key not in remembered:
        if len(remembered) > 100:
            remembered.clear()
        remembered[key] = _try_rates(plan)
    result: Trial = remembered[key]
    return result


def _try_rates(plan: Plan) -> Trial:
    objective, rows = plan.problem.objective, max(_TRIAL_VALUES // plan.problem.parameters, 300)
    sample = objective.sample(rows)
    if plan.batches.whole or plan.batches.size > rows:
        share = objective.share(plan.batches.size)
        batches = [sample._replace(weight=sample.weight * share, share=share)] * _TRIAL_STEPS
    else:
        grid, sizes = plan.batches.grid(0, _TRIAL_STEPS), plan.batches.sizes(0, _TRIAL_STEPS)
        batches = list(objective.batches(grid, sizes))
    thetas = np.tile(plan.start[:, None], len(_RATES))
    with np.errstate(all="ignore"):
        wide, rates = (batch.widened() for batch in batches), [_RATES] * _TRIAL_STEPS
        path, _ = walk(plan, thetas, fresh_state(plan, thetas), 0, wide, rates)
        late = path[_TRIAL_STEPS // 5 :: 7]  # an odd stride, to catch both sides of a zigzag
        costs = np.array([objective.costs(each.T, sample) for each in late])
        start_cost = objective.costs(plan.start[None], sample)[0]
        # A rate counts only if all below it are sound too: beyond the edge, luck decides.
        sound = (np.abs(costs) < 1e100).all(axis=0) & (costs[-1] <= start_cost + plan.tolerance)
        if plan.batches.whole:  # nor does one that throws the first steps far up the walls
            early = np.array([objective.costs(each.T, sample) for each in path[:20]])
            drop = start_cost - costs[:, sound].min(initial=start_cost)
            sound &= early.max(axis=0) <= start_cost + drop + plan.tolerance
        usable = max(1, len(_RATES) if sound.all() else _last_sound(sound) + 1)
        costs = np.nan_to_num(costs[:, :usable], nan=np.inf)
        scores = np.log(costs - costs.min() + plan.tolerance + 1e-300).mean(axis=0)
        arrived = np.flatnonzero(costs[-1] - costs.min() <= plan.tolerance)
    fastest = float(_RATES[np.nan_to_num(scores, nan=np.inf).argmin()])
    return Trial(fastest, float(_RATES[arrived[0]]) if len(arrived) > 1 else None)


def _last_sound(sound: NDArray[np.bool]) -> int:
    """The end of the first unbroken run of sound rates."""
    first = int(sound.argmax())
    return first + int(np.r_[sound[first:], False].argmin()) - 1
