"""Right answers worked out the slow, obvious way, sharing no code with gdstudio."""

from fractions import Fraction

import numpy as np

VARIANTS = ["batch", "stochastic", "mini-batch"]
ORDERS = ["shuffle", "in-order", "replacement"]
COSTS = ["half-mse", "mse", "sse"]


def sample(rows=23, features=1, noise=0.5, seed=0):
    """Ordinary points near a plane, as x (rows, features) and y."""
    random = np.random.RandomState(seed)
    x = 2 * random.rand(rows, features)
    return x, 4 + x @ np.arange(1.0, features + 1) + noise * random.randn(rows)


def design(x, scale="none"):
    if scale == "standardize":
        x = (x - x.mean(axis=0)) / x.std(axis=0)
    return np.c_[np.ones(len(x)), x]


def weight(convention, rows):
    return {"half-mse": 1 / (2 * rows), "mse": 1 / rows, "sse": 1}[convention]


def cost(theta, table, y, convention="half-mse"):
    return weight(convention, len(y)) * np.sum((table @ theta - y) ** 2)


def gradient(theta, table, y, convention="half-mse"):
    return 2 * weight(convention, len(y)) * table.T @ (table @ theta - y)


def loop(table, y, start, alpha, batches, convention="half-mse"):
    """The parameters at the start and after each batch of row indices."""
    thetas = [np.array(start, float)]
    for rows in batches:
        thetas.append(thetas[-1] - alpha * gradient(thetas[-1], table[rows], y[rows], convention))
    return np.array(thetas)


def batches_of(run):
    return [run.batch(step) for step in range(1, run.steps + 1)]


def exact_line(x, y):
    """The least-squares intercept and slope, in fractions."""
    x, y = [Fraction(v) for v in x], [Fraction(v) for v in y]
    x_mean, y_mean = sum(x) / len(x), sum(y) / len(y)
    rise = sum((a - x_mean) * b for a, b in zip(x, y, strict=True))
    slope = rise / sum((a - x_mean) ** 2 for a in x)
    return [float(y_mean - slope * x_mean), float(slope)]
