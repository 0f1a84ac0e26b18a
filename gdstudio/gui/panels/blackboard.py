"""Typesets one step's arithmetic: a table of rows, and equations with stacked fractions."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from gdstudio.document.arithmetic import Arithmetic, Fraction, Line
from gdstudio.gui import theme
from gdstudio.gui.widgets.basics import painting

_CENTRED = Qt.AlignmentFlag.AlignCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_ROW, _LINE, _GUTTER = 20, 38, 22


class Blackboard(QWidget):
    """Table and equations stand side by side where there is room, else one above the other."""

    def __init__(self) -> None:
        super().__init__()
        self.arithmetic: Arithmetic | None = None
        self._columns: list[int] = []
        self._equations_width = 0
        self._room = 0
        self.setAccessibleName("Arithmetic of this step")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def show_arithmetic(self, arithmetic: Arithmetic | None, room: int, *, afresh: bool) -> None:
        """Sizes only grow unless laid out `afresh`, so that the numbers hold still in play."""
        self.arithmetic, self._room = arithmetic, room
        if arithmetic:
            metrics, table = QFontMetrics(theme.font(13)), arithmetic.table
            full_rows = [row for row in table if len(row) > 1]
            columns = [
                max(map(metrics.horizontalAdvance, c)) + 10 for c in zip(*full_rows, strict=True)
            ]
            width = max(sum(map(_width, line)) for line in arithmetic.lines)
            if not afresh and len(columns) == len(self._columns):
                columns = list(map(max, columns, self._columns))
                width = max(width, self._equations_width)
            self._columns, self._equations_width = columns, width
            self.setMinimumSize(self._size(arithmetic))
            self.setAccessibleDescription(arithmetic.as_text())
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            if not (arithmetic := self.arithmetic):
                return
            painter.setPen(QColor(theme.current().text))
            self._draw_line(painter, arithmetic.lines[0], 0, 12)
            self._draw_table(painter, arithmetic.table, 26)
            x, y = 0, 30 + _ROW * len(arithmetic.table)
            if self._side_by_side:
                x, y = sum(self._columns) + _GUTTER, 0
            for index, line in enumerate(arithmetic.lines[1:]):
                self._draw_line(painter, line, x, y + _LINE * index + _LINE // 2)

    @property
    def _side_by_side(self) -> bool:
        return sum(self._columns) + _GUTTER + self._equations_width <= self._room

    def _size(self, arithmetic: Arithmetic) -> QSize:
        table, equations = 30 + _ROW * len(arithmetic.table), _LINE * (len(arithmetic.lines) - 1)
        if self._side_by_side:
            return QSize(0, max(table, equations))
        return QSize(max(sum(self._columns), self._equations_width), table + equations)

    def _draw_table(self, painter: QPainter, table: list[list[str]], top: int) -> None:
        colours, width = theme.current(), sum(self._columns)
        for index, row in enumerate(table):
            y, is_total = top + index * _ROW, index == len(table) - 1
            if index == 1 or is_total:
                painter.fillRect(0, y, width, 1, QColor(colours.border))
            painter.setFont(theme.font(13, bold=is_total))
            painter.setPen(QColor(colours.text if index and len(row) > 1 else colours.muted))
            x = 0
            for text, room in zip(row, self._columns if len(row) > 1 else [width], strict=True):
                painter.drawText(
                    QRectF(x, y, room, _ROW), _RIGHT if len(row) > 1 else _CENTRED, text
                )
                x += room

    def _draw_line(self, painter: QPainter, line: Line, x: int, y: int) -> None:
        painter.setFont(theme.font(14))
        for piece in line:
            width = _width(piece)
            if isinstance(piece, Fraction):
                painter.drawText(QRectF(x, y - 17, width, 17), _CENTRED, piece.top)
                painter.fillRect(x + 1, y, width - 2, 1, painter.pen().color())
                painter.drawText(QRectF(x, y + 1, width, 17), _CENTRED, piece.bottom)
            else:
                painter.drawText(x, y + 5, piece)
            x += width


def _width(piece: str | Fraction) -> int:
    measure = QFontMetrics(theme.font(14)).horizontalAdvance
    return max(map(measure, piece)) + 6 if isinstance(piece, Fraction) else measure(piece)
