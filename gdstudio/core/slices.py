"""The cost over two parameters, with the others held still: what a contour plot shows."""

from dataclasses import dataclass

import numpy as np

from gdstudio.core.arrays import Floats
from gdstudio.core.objective import Batch, SquaredError


@dataclass(frozen=True, eq=False)
class Bowl:
    bottom: Floats  # (2,)
    valley: Floats | None  # the direction along which the bottom is flat, if it is
    lowest: float
    _objective: SquaredError
    _rows: Batch  # rows whose cost, at an offset from the bottom, is the height there

    @classmethod
    def of(
        cls, objective: SquaredError, batch: Batch, held: Floats, pair: tuple[int, int]
    ) -> "Bowl":
        """The batch's cost as the `pair` of parameters moves away from `held`."""
        x, errors = batch.x[list(pair)].T, objective.errors(held, batch)
        lengths = np.linalg.norm(x, axis=0)
        lengths[lengths == 0] = 1
        move, _, rank, _ = np.linalg.lstsq(x / lengths, -errors, rcond=1e-13)
        r = np.asarray(np.linalg.qr(x, mode="r"))
        valley = np.linalg.svd(r)[2][-1] if rank < 2 else None
        best = held.copy()
        best[list(pair)] += move / lengths
        rows = Batch(r.T, np.zeros(len(r)), batch.weight)
        return cls(best[list(pair)], valley, float(objective.cost(best, batch)), objective, rows)

    def heights(self, points: Floats) -> Floats:
        """The cost above the bottom at each of (..., 2) points."""
        offsets = (points - self.bottom).reshape(-1, 2)
        return self._objective.costs(offsets, self._rows).reshape(points.shape[:-1])
