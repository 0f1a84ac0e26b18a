"""The update rule. Every way of running a descent calls it."""

from collections import deque
from collections.abc import Iterable

import numpy as np

from gdstudio.core.arrays import Floats
from gdstudio.core.objective import Batch, SquaredError


def plain(theta: Floats, gradient: Floats, alpha: float | Floats) -> Floats:
    """θ ← θ − α·∇J (Cauchy, 1847)."""
    return theta - alpha * gradient


def walk(
    objective: SquaredError,
    theta: Floats,
    batches: Iterable[Batch],
    alpha: float | Floats,
    keep: int | None = None,
) -> Floats:
    """Take a step for each batch. Gives the parameters after every step, or the last `keep`."""
    path: deque[Floats] = deque(maxlen=keep)
    for batch in batches:
        theta = plain(theta, objective.gradient(theta, batch), alpha)
        path.append(theta)
    return np.array(path)
