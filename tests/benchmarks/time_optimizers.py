"""Each optimizer's recorded run against torch.optim stepping, and recording, the same problem."""

from functools import partial

import numpy as np
import textbook_loop
import torch
from timing import median_seconds, report

import gdstudio

PEERS = {
    "plain": torch.optim.SGD,
    "momentum": partial(torch.optim.SGD, momentum=0.9),
    "nesterov": partial(torch.optim.SGD, momentum=0.9, nesterov=True),
    "adagrad": torch.optim.Adagrad,
    "rmsprop": torch.optim.RMSprop,
    "adadelta": torch.optim.Adadelta,
    "adam": torch.optim.Adam,
    "adamw": torch.optim.AdamW,
    "adamax": torch.optim.Adamax,
    "nadam": torch.optim.NAdam,
    "radam": torch.optim.RAdam,
    "amsgrad": partial(torch.optim.Adam, amsgrad=True),
}


def measure(untuned):
    torch.set_num_threads(1)  # its quickest, on problems this small
    if untuned:
        x, y = textbook_loop.make_data(731, seed=5)
        design, target = torch.tensor(np.c_[np.ones(len(x)), x]), torch.tensor(y)
        name, problem, steps = "731 rows", {"x": x, "y": y}, 3300

        def cost(theta):
            return ((design @ theta - target) ** 2).mean() / 2
    else:
        name, problem, steps = "Rosenbrock", {"surface": "rosenbrock"}, 5000

        def cost(theta):
            return (1 - theta[0]) ** 2 + 100 * (theta[1] - theta[0] ** 2) ** 2

    for optimizer, peer in PEERS.items():
        ours = partial(
            gdstudio.run, optimizer=optimizer, alpha=5e-4, epochs=steps, start=(-1.2, 1), **problem
        )
        theirs = partial(descend, peer, cost, steps)
        assert np.allclose(ours().thetas[100], theirs()[100][0], rtol=1e-6)
        work = f"API: {optimizer}, {steps:,} steps, {name}"
        report(work, median_seconds(ours, budget=0.5), "torch.optim", median_seconds(theirs), 10)


def descend(peer, cost, steps):
    theta = torch.tensor([-1.2, 1], dtype=torch.float64, requires_grad=True)
    optimizer, record = peer([theta], lr=5e-4), []
    for _ in range(steps):
        optimizer.zero_grad()
        loss = cost(theta)
        record.append((theta.tolist(), loss.item()))
        loss.backward()
        optimizer.step()
    return record
