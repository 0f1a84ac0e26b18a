"""The cost over two parameters, with each run's path, the start and the minimum."""

from collections.abc import Hashable
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal

from gdstudio.core.arrays import Floats
from gdstudio.core.run import Run
from gdstudio.core.slices import Bowl
from gdstudio.document.arithmetic import number, symbol
from gdstudio.document.scene import Scene, Shown
from gdstudio.gui import theme
from gdstudio.gui.plots import step_overlay
from gdstudio.gui.plots.canvas import Canvas, nearest
from gdstudio.gui.plots.framing import SteadyFrame, frame_bowl
from gdstudio.gui.plots.levels import filled_levels
from gdstudio.gui.plots.marks import Dots, Lines, Mark, Tag, joined
from gdstudio.gui.plots.plot import Axes, Drag, Layer, Plot
from gdstudio.gui.plots.trail import SAMPLE_STEPS, Trail
from gdstudio.gui.studio import Studio
from gdstudio.gui.widgets.key import KeyEntry

_GRIP_PIXELS = 14
_TAIL_STEPS = 8


class ContourPlot(Plot):
    hovered = Signal(object)  # the parameters under the mouse, in the data's units, or None

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio, "contour", "Cost contour", grid=False)
        self._frame = SteadyFrame()
        self._equal = True
        self._trails: dict[Hashable, Trail] = {}
        self._landmarks: list[Mark] = []
        self._hover: QPointF | None = None

    @property
    def _pair(self) -> list[int]:
        return list(self.studio.view.pair)

    def axes(self, scene: Scene) -> Axes:
        problem, pair = scene.problem, self._pair
        runs = [scene.run, *(each.run for each in self._drawn(scene))]
        starts = np.vstack([self._thetas(scene, run, 0, 1) for run in runs])
        diverged = scene.run.status == "diverged" and len(scene.shown) <= 1
        wanted = frame_bowl(problem, pair, _minimum(scene)[pair], starts, wide=diverged)
        self._equal = wanted.equal
        space = (problem.data.x_names, problem.scale, tuple(pair), wanted.equal)
        ranges = self._frame.around(space, wanted.needed, wanted.roomy)
        across, up = (self._title(scene, index) for index in pair)
        return Axes(ranges, across, up, equal=self._equal)

    def still_key(self, scene: Scene) -> Hashable:
        return scene.problem.data, scene.problem.scale, _minimum(scene).tobytes()

    def still_marks(self, scene: Scene, canvas: Canvas) -> list[Mark]:
        return filled_levels(self._bowl(scene), canvas)

    def prepare(self, scene: Scene, canvas: Canvas) -> None:
        colours = theme.current()
        self._landmarks = [
            Dots(
                self._pixels(scene, canvas, scene.run, 0, 1), colours.card, 18, outline=colours.text
            ),
            Dots(
                canvas.pixels(*_minimum(scene)[self._pair]), colours.text, 16, "star", colours.card
            ),
        ]

    def layers(self, scene: Scene, canvas: Canvas) -> list[Layer]:
        earlier, self._trails, player = self._trails, {}, self.studio.player
        for each in self._drawn(scene):
            run = each.run
            key = self._trail_key(scene, canvas, each)
            trail = earlier.get(key) or Trail(canvas, each.look, not run.plan.batches.whole)
            pixels = partial(self._pixels, scene, canvas, run)
            trail.move_to(pixels, player.step_of(run), run.steps, self.studio.view.show_ahead)
            self._trails[key] = trail
        return list(self._trails.values())

    def moving_marks(self, scene: Scene, canvas: Canvas) -> list[Mark]:
        colours, player = theme.current(), self.studio.player
        marks = self._overlay(scene, canvas)
        heads: list[Mark] = []
        for each in filter(lambda each: player.has_begun(each.run), self._drawn(scene)):
            step, colour = player.step_of(each.run), colours.run_colour(each.look)
            tail = self._pixels(scene, canvas, each.run, max(0, step - _TAIL_STEPS), step + 1)
            if not each.run.plan.batches.whole:
                halo = Lines(joined(tail), colours.card, 4, 0.7)  # lifts it off the cloud
                marks += [halo, Lines(halo.segments, colour, 2.2)]
            heads.append(Dots(tail[-1:], colour, 12, theme.run_shape(each.look), colours.card))
        marks += [*self._landmarks, *heads]
        if self._hover and not self.dragging:
            bowl = self._bowl(scene)
            cost = bowl.lowest + float(bowl.heights(np.array(canvas.values(self._hover))))
            x, y = self._hover.x(), self._hover.y() - 20
            marks.append(Tag(f"J = {number(cost, 4)}", x, y, canvas.rect, colours.text))
        return marks

    def legend(self, scene: Scene) -> list[KeyEntry]:
        colours, view, notes = theme.current(), self.studio.view, []
        colour = colours.run_colour(scene.project.entry.look)
        if scene.problem.parameters > 2:
            notes.append(KeyEntry("others held at their best"))
        if len(self._drawn(scene)) < len(scene.shown):
            notes.append(KeyEntry("runs on other data left out"))
        if not self._equal:
            notes.append(KeyEntry("axes not to scale"))
        if view.inside and "gradients" in view.layers:
            notes.append(KeyEntry("true downhill", colours.text, "line"))
            if not scene.run.plan.batches.whole:
                notes.append(KeyEntry("this batch", colour, "line"))
                notes.append(KeyEntry("others", colours.accent, "line"))
        return [
            *notes,
            KeyEntry("minimum", colours.text, "star"),
            KeyEntry("start", colours.text, "ring"),
        ]

    def summary(self, scene: Scene) -> str:
        start, end, best = (
            ", ".join(number(value, 3) for value in theta[self._pair])
            for theta in (scene.run.plan.start, scene.run.trace.thetas[-1], _minimum(scene))
        )
        return f"The path runs from ({start}) to ({end}). The minimum is at ({best})."

    def zoom(self, factor: float) -> None:
        """Shrink or grow the range in view, about the minimum."""
        if self.canvas and self.studio.scene:
            best = np.repeat(_minimum(self.studio.scene)[self._pair], 2)
            self.set_zoom(*(best + factor * (self.canvas.ranges - best)).tolist())

    def nudge_start(self, across: int, down: int) -> None:
        scene, canvas = self.studio.scene, self.canvas
        if scene and canvas:
            x, y = self._pixels(scene, canvas, scene.run, 0, 1)[0]
            self._move_start(scene, canvas, QPointF(x + 12 * across, y + 12 * down), gesture=False)

    def drag_from(self, pixel: QPointF) -> Drag | None:
        scene, canvas = self.studio.scene, self.canvas
        if not scene or not canvas:
            return None
        if nearest(self._pixels(scene, canvas, scene.run, 0, 1), pixel)[1] > _GRIP_PIXELS:
            return None
        self.hover(None)
        return partial(self._move_start, scene, canvas, gesture=True)

    def click(self, pixel: QPointF, button: Qt.MouseButton) -> None:
        scene, canvas, found = self.studio.scene, self.canvas, []
        if not scene or not canvas:
            return
        for each in self._drawn(scene):
            trail = self._trails.get(self._trail_key(scene, canvas, each))
            if trail and len(trail.steps):
                step, distance = trail.step_near(pixel)
                found.append((distance, -each.index, step))
        if found and min(found)[0] <= _GRIP_PIXELS:
            _, index, step = min(found)
            self.studio.player.go_to_step(scene.runs[-index], step)
            self.studio.select(-index)

    def hover(self, pixel: QPointF | None) -> None:
        scene, canvas, theta = self.studio.scene, self.canvas, None
        if pixel is None and self._hover is None:
            return
        if pixel and scene and canvas:
            theta = _minimum(scene).copy()
            theta[self._pair] = canvas.values(pixel)
            theta = scene.problem.scaling.to_data_units(theta)
        self._hover = pixel
        self.hovered.emit(theta)
        self.move_marks()

    def _overlay(self, scene: Scene, canvas: Canvas) -> list[Mark]:
        view = self.studio.view
        step = self.studio.player.current_step() if view.inside else None
        if not step:
            return []
        colour, marks = theme.current().run_colour(scene.project.entry.look), list[Mark]()
        if "batch-bowl" in view.layers and not scene.run.plan.batches.whole:
            marks += step_overlay.batch_bowl(step, _minimum(scene), view.pair, canvas, colour)
        if "gradients" in view.layers:
            marks += step_overlay.gradient_arrows(step, view.pair, canvas, colour)
        return marks

    def _move_start(self, scene: Scene, canvas: Canvas, to: QPointF, *, gesture: bool) -> None:
        start = scene.run.plan.start.copy()
        # Only the digits that a pixel can tell, so the start reads as a tidy number.
        digits = [int(np.ceil(np.log10(abs(zoom)))) for zoom in canvas.zoom]
        start[self._pair] = list(map(round, canvas.values(to), digits))
        changes = {"start": scene.problem.scaling.to_data_units(start)}
        self.studio.change_settings(changes, gesture=gesture)

    def _drawn(self, scene: Scene) -> list[Shown]:
        """A run on other data descends another bowl, so its path does not belong on this one."""
        return [each for each in scene.shown if scene.shares_data(each.run)]

    def _trail_key(self, scene: Scene, canvas: Canvas, each: Shown) -> Hashable:
        space = canvas, scene.problem.scale, self.studio.view.pair, theme.current().name
        return space, each.run.plan, each.look, min(each.run.steps, SAMPLE_STEPS)

    def _thetas(self, scene: Scene, run: Run, first: int, stop: int) -> Floats:
        """Some of a run's steps, in this plot's units."""
        thetas = run.trace.thetas[first:stop]
        if run.scale != scene.problem.scale:
            in_data_units = run.plan.problem.scaling.to_data_units(thetas)
            thetas = scene.problem.scaling.from_data_units(in_data_units)
        return thetas[:, self._pair]

    def _pixels(self, scene: Scene, canvas: Canvas, run: Run, first: int, stop: int) -> Floats:
        return canvas.pixels(*self._thetas(scene, run, first, stop).T)

    def _bowl(self, scene: Scene) -> Bowl:
        objective = scene.problem.objective
        return Bowl.of(objective, objective.whole_set, _minimum(scene), self.studio.view.pair)

    def _title(self, scene: Scene, index: int) -> str:
        problem = scene.problem
        meaning = "slope" if problem.parameters == 2 else problem.data.x_names[index - 1]
        scaled = ", scaled" if problem.scale == "standardize" else ""
        name = symbol(index, self.studio.view.notation, problem.parameters)
        return f"{name}  ({meaning if index else 'intercept'}{scaled})"


def _minimum(scene: Scene) -> Floats:
    return scene.problem.nearest_minimum(scene.run.plan.start)
