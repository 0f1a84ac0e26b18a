"""The selected run's numbers at the cursor. Drawn by hand: labels would relayout every frame."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from gdstudio.core.numbers import equation
from gdstudio.core.work import work_after
from gdstudio.document.arithmetic import feature, number, symbol
from gdstudio.document.scene import Scene
from gdstudio.gui import theme
from gdstudio.gui.studio import Studio
from gdstudio.gui.widgets.basics import explain, painting

_CAPTION_HEIGHT = 17
_LINE = "Line"


class Readouts(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self.values: dict[str, str] = {}
        self._widths: list[int] = []
        self._names: tuple[tuple[str, ...], str] = ((), "")
        self.setFixedHeight(40)
        self.setAccessibleName("Readouts")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        studio.changed.connect(self._lay_out)
        studio.player.moved.connect(self._follow_cursor)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, x = theme.current(), 0
        with painting(self) as painter:
            for (caption, value), width in zip(self.values.items(), self._widths, strict=True):
                if event.rect().top() < _CAPTION_HEIGHT:
                    painter.setFont(theme.font(12))
                    painter.setPen(QColor(colours.muted))
                    painter.drawText(x, 13, caption)
                painter.setFont(theme.figures(16, bold=True))
                painter.setPen(QColor(colours.text))
                if caption == _LINE:
                    value = painter.fontMetrics().elidedText(
                        value, Qt.TextElideMode.ElideRight, width - 14
                    )
                painter.drawText(x, 34, value)
                x += width

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def _lay_out(self) -> None:
        """Each column is as wide as its widest value, so that nothing shifts during play."""
        if not (scene := self._studio.scene):
            return
        metrics = QFontMetrics(theme.figures(16, bold=True))
        data = scene.problem.data
        self._names = data.x_names, data.y_name
        last = self._read(scene, scene.run.steps)
        needs = [metrics.horizontalAdvance(value) + 14 for value in last.values()]
        widths = list(map(max, needs, (56, 56, 92, 92, 0, 76)))
        if sum(widths) + 30 > self.width():  # symbols in place of long column names
            self._names = (
                tuple(feature(i + 1, data.features + 1) for i in range(data.features)),
                "y",
            )
        gap = min(max(self.width() - sum(widths), 0) // 7, 60)
        self._widths = [width + gap for width in widths]
        self._widths[4] += self.width() - sum(self._widths)
        explain(self, f"At the last step, {last[_LINE]}")
        self.setAccessibleDescription(", ".join(f"final {k} {v}" for k, v in last.items()))
        self._follow_cursor()
        self.update()

    def _follow_cursor(self) -> None:
        if scene := self._studio.scene:
            values = self._read(scene, self._studio.player.step_of(scene.run))
            if values != self.values:
                self.values = values
                self.update(QRect(0, _CAPTION_HEIGHT, self.width(), self.height()))

    def _read(self, scene: Scene, step: int) -> dict[str, str]:
        run, view = scene.run, self._studio.view
        scaled = ", scaled" if run.scale == "standardize" else ""
        theta = run.trace.thetas[step].tolist()
        line = equation(run.theta_at(step).tolist(), *self._names, pad=True)
        return {
            "Step": f"{work_after(run.plan, step, 'steps'):,}",
            "Epoch": f"{run.plan.batches.epoch_of(step):,}",
            **{
                symbol(index, view.notation, len(theta)) + scaled: number(theta[index], 4, pad=True)
                for index in view.pair
            },
            _LINE: line.replace(" -", " −"),
            "Cost J": number(float(run.costs[step]), 4, pad=True),
        }
