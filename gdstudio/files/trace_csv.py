"""Every step of a run as CSV."""

from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

import numpy as np

from gdstudio.core.run import Run
from gdstudio.core.work import work_after
from gdstudio.files.atomic import replacing
from gdstudio.files.number_rows import csv_lines

_VALUES_AT_ONCE = 200_000


def write_trace(path: Path, run: Run, progress: Callable[[float], None] = lambda _: None) -> None:
    with replacing(path) as file:
        write_steps(file, run, progress)


def write_steps(file: BinaryIO, run: Run, progress: Callable[[float], None]) -> None:
    """One row a step, from the start, with parameters in the data's units and full precision."""
    parameters = [f"theta{index}" for index in range(len(run.theta))]
    height = _VALUES_AT_ONCE // (len(parameters) + 4)
    if run.trace.cost_steps is not None:  # each cost needs all the rows, so report more often
        height = min(height, max(1, 100 * _VALUES_AT_ONCE // run.rows))
    file.write(",".join(["step", "epoch", "examples", *parameters, "cost"]).encode() + b"\n")
    for first in range(0, run.steps + 1, height):
        steps = np.arange(first, min(first + height, run.steps + 1))
        columns = [
            work_after(run.plan, steps, "steps"),
            run.plan.batches.epoch_of(steps),
            work_after(run.plan, steps, "examples"),
            *run.thetas[steps].T,
            run.costs_at(steps),
        ]
        rows = list(zip(*(column.tolist() for column in columns), strict=True))
        file.write(csv_lines(rows))
        progress(first / (run.steps + 1))
