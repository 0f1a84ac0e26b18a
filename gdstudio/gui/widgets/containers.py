"""The boxes that the window is made of."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QFrame, QLayout, QWidget

from gdstudio.gui import theme
from gdstudio.gui.widgets.basics import button, column, icon


def card(layout: QLayout, margins: tuple[int, int, int, int] = (12, 8, 12, 8)) -> QFrame:
    frame = QFrame()
    frame.setObjectName("card")
    layout.setContentsMargins(*margins)
    frame.setLayout(layout)
    return frame


class Section(QWidget):
    """A heading that unfolds its contents on request."""

    def __init__(self, title: str, contents: QWidget) -> None:
        super().__init__()
        self.contents = contents
        self.heading = button(
            f" {title}", lambda: self.unfold(self.heading.isChecked()), "", "section"
        )
        self.heading.setCheckable(True)
        self.heading.setFont(theme.font(bold=True))
        self.heading.setIconSize(QSize(12, 12))
        contents.setContentsMargins(0, 0, 0, 12)
        self.setLayout(column(self.heading, contents, gap=0))
        self.unfold(False)

    def unfold(self, unfolded: bool = True) -> None:
        self.heading.setChecked(unfolded)
        self.heading.setIcon(icon("down" if unfolded else "right"))
        self.contents.setVisible(unfolded)
