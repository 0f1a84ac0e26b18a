"""The record of a descent."""

from dataclasses import dataclass

from gdstudio.core.arrays import Floats


@dataclass(frozen=True, eq=False)
class Trace:
    """Row k is the state after k updates, in the descent's units. Row 0 is the start.

    A later trace of the same run shares these rows and only adds to them.
    """

    thetas: Floats  # (steps + 1, parameters)
    costs: Floats  # (steps + 1,), over the whole set
    finished: bool
    blew_up: bool = False

    def __post_init__(self) -> None:
        self.thetas.flags.writeable = self.costs.flags.writeable = False

    @property
    def steps(self) -> int:
        return len(self.costs) - 1
