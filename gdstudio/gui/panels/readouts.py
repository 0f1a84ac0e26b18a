"""The selected run's numbers at the cursor. Drawn by hand: labels would relayout every frame."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPaintEvent
from PySide6.QtWidgets import QWidget

from gdstudio.core.numbers import equation
from gdstudio.core.work import work_after
from gdstudio.document.arithmetic import number, symbol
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
        self.setFixedHeight(40)
        self.setAccessibleName("Readouts")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        studio.changed.connect(self._lay_out)
        studio.player.moved.connect(self._follow_cursor)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, x = theme.current(), 0
        spare = max(self.width() - sum(self._widths), 0)
        with painting(self) as painter:
            for (caption, value), width in zip(self.values.items(), self._widths, strict=True):
                width += spare // 12 + (spare - len(self._widths) * (spare // 12)) * (
                    caption == _LINE
                )
                if event.rect().top() < _CAPTION_HEIGHT:
                    painter.setFont(theme.font(12))
                    painter.setPen(QColor(colours.muted))
                    painter.drawText(x, 13, caption)
                painter.setFont(theme.figures(16, bold=True))
                painter.setPen(QColor(colours.text))
                value = painter.fontMetrics().elidedText(value, Qt.TextElideMode.ElideRight, width)
                painter.drawText(x, 34, value)
                x += width

    def _lay_out(self) -> None:
        """Each column is as wide as its widest value, so that nothing shifts during play."""
        if not (scene := self._studio.scene):
            return
        metrics = QFontMetrics(theme.figures(16, bold=True))
        last = self._read(scene, scene.run.steps)
        least = [56, 56, 92, 92, 60, 76]
        self._widths = [
            room if caption == _LINE else max(room, metrics.horizontalAdvance(value) + 14)
            for (caption, value), room in zip(last.items(), least, strict=True)
        ]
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
        run, view, data = scene.run, self._studio.view, scene.problem.data
        scaled = ", scaled" if run.scale == "standardize" else ""
        theta = run.trace.thetas[step].tolist()
        line = equation(run.theta_at(step).tolist(), data.x_names, data.y_name, pad=True)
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
