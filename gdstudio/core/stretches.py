"""The plain way to take a stretch of steps: one after another."""

from gdstudio.core.arrays import Floats
from gdstudio.core.objective import Batch
from gdstudio.core.optimizers import walk
from gdstudio.core.plan import Plan

# About a millisecond's work, so that a run can be cancelled at once.
_MOST_STEPS = 256
_MOST_VALUES = 500_000


def plain_stretch(plan: Plan, theta: Floats, done: int) -> Floats:
    """The parameters after each of the next few steps."""
    return walk(plan.problem.objective, theta, next_batches(plan, done), plan.alpha)


def next_batches(plan: Plan, done: int, descents: int = 1) -> list[Batch]:
    """The batches of the next stretch, which is shorter when more `descents` share it."""
    objective, batches = plan.problem.objective, plan.batches
    affordable = max(1, _MOST_VALUES // (values_per_step(plan) * descents))
    steps = min(_MOST_STEPS, affordable, plan.steps - done)
    if batches.whole:
        return [objective.whole_set] * steps
    return list(objective.batches(batches.grid(done, steps), batches.sizes(done, steps)))


def values_per_step(plan: Plan) -> int:
    rows = len(plan.problem.objective.whole_set.y) if plan.batches.whole else plan.batches.size
    return rows * plan.problem.parameters
