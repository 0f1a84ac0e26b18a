"""Keeping a plot's range still for as long as it serves."""

from collections.abc import Hashable

from gdstudio.gui.plots.canvas import Ranges


class SteadyFrame:
    """Holds a range until what it must show no longer fits, or has shrunk to a corner of it."""

    def __init__(self) -> None:
        self._held: Ranges | None = None
        self._space: Hashable = None

    def around(self, space: Hashable, needed: Ranges, roomy: Ranges) -> Ranges:
        """`space` says what the axes measure; `roomy` is the range to take if a new one is due."""
        held = self._held if space == self._space else None
        if not held or not all(
            held[low] <= needed[low]
            and needed[high] <= held[high]
            and held[high] - held[low] <= 1.8 * (roomy[high] - roomy[low])
            for low, high in ((0, 1), (2, 3))
        ):
            held = roomy
        self._held, self._space = held, space
        return held
