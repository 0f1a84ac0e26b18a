"""The whole-set cost against work done."""

import math
from collections.abc import Callable, Hashable

import numpy as np

from gdstudio.core.arrays import Floats
from gdstudio.core.numbers import count, round_up, show
from gdstudio.core.run import Run
from gdstudio.core.step import batch_costs
from gdstudio.document.scene import Scene, Shown
from gdstudio.gui import theme
from gdstudio.gui.plots.axis import Scale
from gdstudio.gui.plots.canvas import Canvas, padded
from gdstudio.gui.plots.curve import Series
from gdstudio.gui.plots.history_plot import HistoryPlot
from gdstudio.gui.plots.marks import Lines, Mark, joined
from gdstudio.gui.plots.plot import Axes
from gdstudio.gui.studio import Studio
from gdstudio.gui.widgets.key import KeyEntry
from gdstudio.gui.worker import Deferred


class LossPlot(HistoryPlot):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio, "loss", "Loss")
        self._batch_costs: Deferred[Floats] = Deferred(self)
        self._batch_costs.arrived.connect(self.present)

    def axes(self, scene: Scene) -> Axes:
        log, relative = self._scale(scene).log, _is_relative(scene)
        runs = [each.run for each in scene.shown] or [scene.run]
        headroom = 1e4 if log else 8 if len(runs) == 1 else 2.5
        measured = [_measure(run, relative)(np.array(_extent(run, headroom))) for run in runs]
        if not relative and self._shows_batch_costs(scene):
            measured.append((scene.problem.lowest_cost or measured[0][0]) * np.array([0.01, 8]))
        low, high = float(np.min(measured)), float(np.max(measured)) or 1.0
        title = "Share of the gap left" if relative else "Cost J"
        if log:
            bottom, top = padded(math.log10(max(low, high * 1e-12)), math.log10(high), 0.07)
            return self.axes_with(bottom, top, f"{title}  (log)", Scale(log=True))
        if low < 0:
            return self.axes_with(*padded(low, float(np.max(measured)), 0.05), title, Scale())
        top = min(round_up(high), float(f"{high * 1.1:.2g}"))
        return self.axes_with(-0.04 * top, 1.04 * top, title, Scale())

    def still_key(self, scene: Scene) -> Hashable:
        return self._floor(scene)

    def still_marks(self, scene: Scene, canvas: Canvas) -> list[Mark]:
        if (floor := self._floor(scene)) is None:
            return []
        return [
            Lines(
                joined(canvas.pixels(canvas.ranges[:2], floor)),
                theme.current().text,
                1.4,
                dashed=True,
            )
        ]

    def series_key(self, scene: Scene, each: Shown) -> Hashable:
        return (
            self._scale(scene),
            _is_relative(scene),
            self._batch_costs_of(scene, each) is not None,
        )

    def series(self, scene: Scene, each: Shown) -> list[Series]:
        colours, scale, trace = theme.current(), self._scale(scene), each.run.trace
        measure, shape = _measure(each.run, _is_relative(scene)), theme.run_shape(each.look)

        def place(costs: Floats) -> Floats:
            return np.asarray(scale.place(measure(costs)))

        colour, width = colours.run_colour(each.look), 2.5 if each.run.plan.batches.whole else 1.8
        series = [Series(trace.costs, place, colour, shape, width, steps=trace.cost_steps)]
        if trace.held_out_costs is not None and not _is_relative(scene):
            own = colour if len(scene.shown) > 1 else colours.accent
            series.insert(
                0, Series(trace.held_out_costs, place, own, "star", 1.3, steps=trace.cost_steps)
            )
        if (costs := self._batch_costs_of(scene, each)) is not None:
            series.insert(0, Series(costs, place, colours.points, shape, 1, 0.5))
        return series

    def legend(self, scene: Scene) -> list[KeyEntry]:
        colours, lowest, entries = theme.current(), scene.problem.lowest_cost, []
        if _is_relative(scene):
            return [KeyEntry("unlike costs: each scaled to its own start and minimum")]
        if scene.problem.held_out_objective:
            own = colours.muted if len(scene.shown) > 1 else colours.accent
            entries.append(KeyEntry("held out", own, "star"))
        if lowest is not None:
            shown = show(0 if scene.run.plan.is_perfect_fit else lowest)
            entries.append(KeyEntry(f"minimum {shown}", colours.text, "dashes"))
        return entries + [KeyEntry("batch loss", colours.points, "line")] * self._shows_batch_costs(
            scene
        )

    def summary(self, scene: Scene) -> str:
        run, steps = scene.run, count(scene.run.steps, "step")
        return f"The cost goes from {show(run.trace.costs[0])} to {show(run.cost)} in {steps}."

    def _scale(self, scene: Scene) -> Scale:
        return Scale(log=self.studio.view.log_cost and can_log_cost(scene))

    def _floor(self, scene: Scene) -> float | None:
        lowest = 0.0 if _is_relative(scene) else scene.problem.lowest_cost
        return None if lowest is None else float(self._scale(scene).place(lowest))

    def _shows_batch_costs(self, scene: Scene) -> bool:
        view = self.studio.view
        wanted = view.inside and "batch-loss" in view.layers and not _is_relative(scene)
        return wanted and not scene.run.plan.batches.whole

    def _batch_costs_of(self, scene: Scene, each: Shown) -> Floats | None:
        run = each.run
        if run is not scene.run or not run.trace.finished or not self._shows_batch_costs(scene):
            return None
        quick = run.steps * run.plan.batches.size * len(run.plan.start) <= 150_000
        return self._batch_costs.get(
            run, lambda report: batch_costs(run, lambda: report(None)), quick=quick
        )


def can_log_cost(scene: Scene) -> bool:
    """A surface can dip below 0, where a log scale cannot follow."""
    return all(run.cost_range[0] >= 0 for run in scene.runs)


def _is_relative(scene: Scene) -> bool:
    """Costs on other data, or under another convention, must not share an axis of cost."""
    return not all(scene.is_comparable(each.run) for each in scene.shown)


def _measure(run: Run, relative: bool) -> Callable[[Floats], Floats]:
    if not relative:
        return lambda costs: costs
    lowest = _lowest(run)
    gap = max(run.trace.costs[0] - lowest, run.plan.tolerance, 1e-50)
    return lambda costs: np.maximum(costs - lowest, 0) / gap


def _lowest(run: Run) -> float:
    known = run.plan.problem.lowest_cost
    return run.cost_range[0] if known is None else known


def _extent(run: Run, headroom: float) -> tuple[float, float]:
    """The costs to keep in view. A runaway curve leaves the frame rather than crushing it."""
    (least, most), start, held_out = run.cost_range, run.trace.costs[0], run.trace.held_out_costs
    if run.plan.problem.lowest_cost is not None and _lowest(run) >= run.plan.tolerance:
        least = _lowest(run)
    if held_out is not None and np.isfinite(held_out).all():
        least, most = min(least, float(held_out.min())), max(most, float(held_out.max()))
    reach = headroom * (max(abs(start), run.plan.problem.flat_cost) or 1)
    return max(least, -reach), min(most, reach)
