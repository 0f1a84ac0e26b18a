"""The cost of a straight-line model and its gradient."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gdstudio.core.arrays import Floats, Indices
from gdstudio.core.dataset import Dataset
from gdstudio.core.scaling import Scaling
from gdstudio.core.summary import Summary


class Batch(NamedTuple):
    """The rows behind one step. Any further axes hold independent descents, side by side."""

    x: Floats  # (parameters, rows, ...), with the intercept's 1 first
    y: Floats  # (rows, ...)
    weight: float | Floats  # what the cost multiplies Σe² by

    def widened(self) -> "Batch":
        """With one more axis, so that the same rows serve many values of θ."""
        return Batch(self.x[..., None], self.y[..., None], self.weight)


class SquaredError:
    """J(θ) = weight · Σ(θ·x − y)², where the weight depends on the course's convention."""

    def __init__(self, data: Dataset, summary: Summary, scaling: Scaling, convention: str) -> None:
        self._data = data
        self._scaling = scaling
        self.convention = convention
        x, y = scaling.summary(summary).stand_in_rows()
        self.whole_set = Batch(np.ascontiguousarray(x.T), y, self.weight(data.rows))

    def weight(self, rows: int | Indices) -> Floats:
        if self.convention == "sse":
            return np.ones(np.shape(rows))
        return np.divide(0.5 if self.convention == "half-mse" else 1.0, rows)

    def share(self, rows: int) -> float:
        """An average batch's cost over the whole set's: 1, except under sse."""
        return float(self.weight(rows) * rows / (self.whole_set.weight * self._data.rows))

    @staticmethod
    def errors(theta: Floats, batch: Batch) -> Floats:
        """Prediction minus truth, for each row. `theta` is (parameters, ...)."""
        return np.asarray(np.einsum("pr...,p...->r...", batch.x, theta) - batch.y)

    def cost(self, theta: Floats, batch: Batch) -> Floats:
        errors = self.errors(theta, batch)
        return np.asarray(batch.weight * np.einsum("r...,r...->...", errors, errors))

    def gradient(self, theta: Floats, batch: Batch) -> Floats:
        errors = self.errors(theta, batch)
        return np.asarray(2 * batch.weight * np.einsum("pr...,r...->p...", batch.x, errors))

    def costs(self, thetas: Floats, batch: Batch | None = None) -> Floats:
        """The cost of each row of `thetas`, over the whole set unless a batch is given."""
        return self.cost(np.ascontiguousarray(thetas.T), (batch or self.whole_set).widened())

    def batch(self, rows: Indices) -> Batch:
        x = self._scaling.features(self._data.x[rows])
        return Batch(
            np.vstack([np.ones(len(rows)), x.T]), self._data.y[rows], self.weight(len(rows))
        )

    def side_by_side(self, rows: Indices, sizes: Indices) -> Batch:
        """Many batches, given as (batches, batch size), along the last axis of one."""
        return next(self.batches(rows.T[None], sizes[None]))

    def batches(self, rows: Indices, sizes: Indices) -> Iterator[Batch]:
        """A batch for each step. `rows` is (steps, batch size, ...); `sizes` is (steps, ...)."""
        picked = self._table.take(rows, axis=1).swapaxes(0, 1)
        return map(Batch, picked[:, :-1], picked[:, -1], self.weight(sizes))

    @cached_property
    def longest_row(self) -> float:
        """The largest ‖[1 x]‖² of any row: it gives the steepest cost that a batch can have."""
        x = self._table[:-1]
        return float(np.einsum("pr,pr->r", x, x).max())

    @cached_property
    def _table(self) -> Floats:
        """Columns [1 x y], and after the data a row of zeros that pads short batches."""
        table = np.zeros((self._data.features + 2, self._data.rows + 1))
        table[0, :-1] = 1
        table[1:-1, :-1] = self._scaling.features(self._data.x).T
        table[-1, :-1] = self._data.y
        return table
