"""Students' own programs and hand calculations, right and wrong. None uses gdstudio's code."""

import numpy as np

FORMATS = ["repr", "%.2f", "%.4f", "%.4g", "%.6g", "%.3e", "round3", "numpy"]


def descend(
    x, y, start, alpha, steps, *, cost="half-mse", size=None, order=None, slip=None, carry=None,
    dtype=float, momentum=0.0, logistic=False,
):  # fmt: skip
    """Rows of θ. `order(epoch)` gives the rows' order, and `carry` rounds each new value."""
    table, y = np.c_[np.ones(len(y)), x].astype(dtype), y.astype(dtype)
    theta, size = np.array(start, dtype), size or len(y)
    velocity, path, epoch = np.zeros_like(theta), [theta], 0

    def gradient(theta, rows):
        p = table[rows] @ theta
        errors = (1 / (1 + np.exp(-p)) if logistic else p) - y[rows]
        errors = {"mae": np.sign(errors), "huber": np.clip(errors, -1, 1)}.get(cost, errors)
        g = table[rows].T @ errors * (2 if cost in ("mse", "sse") else 1)
        if cost != "sse" and slip != "sum":
            g = g / len(rows)
        g = g * {"sign": -1, "double": 2, "half": 0.5, "rate": 0.3}.get(slip, 1)
        return g[::-1] if slip == "crossed" else g

    with np.errstate(all="ignore"):
        while len(path) <= steps:
            rows = np.arange(len(y)) if order is None else order(epoch)
            batches = [rows[first : first + size] for first in range(0, len(y), size)]
            for batch in batches[:-1] if slip == "dropped" else batches:
                theta, g = theta.copy(), gradient(theta, batch)
                for j in range(1 if slip == "frozen" else 0, len(theta)):
                    g = gradient(theta, batch) if slip == "in turn" else g
                    velocity[j] = momentum * velocity[j] + g[j]
                    theta[j] -= alpha * velocity[j]
                if carry:
                    theta = np.array([float(spelled(value, carry)) for value in theta])
                path.append(theta)
            epoch += 1
    path = np.array(path[: steps + 1])
    return path[:, ::-1] if slip == "swapped" else path


def spelled(value, style):
    if style == "round3":
        return str(round(float(value), 3))
    return str(value) if style in ("repr", "numpy") else style % value


def printed(path, style="repr"):
    if style == "numpy":
        return "\n".join(str(row) for row in path)
    return "\n".join(",".join(spelled(value, style) for value in row) for row in path)


def own_shuffle(rows, seed):
    random = np.random.default_rng(seed)
    return lambda epoch: random.permutation(rows)
