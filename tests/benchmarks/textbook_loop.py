"""The peer for the engine: gradient descent as a careful course writes it in numpy.

It records θ and the whole-set cost after every step, as gdstudio does. Run as a script, it is
the peer for the command line:  textbook_loop.py ROWS BATCH_SIZE EPOCHS
"""

import sys

import numpy as np


def make_data(rows, seed=42):
    random = np.random.RandomState(seed)
    x = 2 * random.rand(rows)
    return x, 4 + 3 * x + random.randn(rows)


def descend(x, y, alpha, batch_size, epochs):
    rows, random = len(y), np.random.RandomState(0)
    design = np.column_stack([np.ones(rows), x])
    theta = random.randn(design.shape[1])
    errors = design @ theta - y
    thetas, costs = [theta], [errors @ errors / (2 * rows)]
    for _ in range(epochs):
        if batch_size < rows:
            order = random.permutation(rows)
            shuffled_x, shuffled_y = design[order], y[order]
        for first in range(0, rows, batch_size):
            if batch_size < rows:
                batch_x = shuffled_x[first : first + batch_size]
                batch_errors = batch_x @ theta - shuffled_y[first : first + batch_size]
            else:
                batch_x, batch_errors = design, errors  # already known from the last cost
            theta = theta - alpha / len(batch_errors) * (batch_x.T @ batch_errors)
            errors = design @ theta - y
            thetas.append(theta)
            costs.append(errors @ errors / (2 * rows))
    return np.array(thetas), np.array(costs)


if __name__ == "__main__":
    rows, batch_size, epochs = map(int, sys.argv[1:])
    print(descend(*make_data(rows), 0.1, batch_size, epochs)[0][-1])
