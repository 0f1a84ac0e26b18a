"""The tabs beside the loss plot. Each exists only while there is something for it to show."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from gdstudio.document import edits
from gdstudio.gui import theme
from gdstudio.gui.panels.inside import InsidePanel
from gdstudio.gui.panels.plot_panel import PlotPanel
from gdstudio.gui.panels.runs_table import RunsTable
from gdstudio.gui.panels.values_table import ValuesTable
from gdstudio.gui.plots.parameter_plot import ParameterPlot
from gdstudio.gui.plots.rate_plot import RatePlot
from gdstudio.gui.plots.sweep_plot import SweepPlot
from gdstudio.gui.studio import Studio
from gdstudio.gui.widgets.basics import button, column, icon_button, row

_TITLES = ("Values", "Parameters", "Runs", "Rate", "Sweep", "This step")


class SidePanel(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._topics: dict[str, object] = {}
        self.parameters, self.sweep = ParameterPlot(studio), SweepPlot(studio)
        self.table, self.inside = RunsTable(studio), InsidePanel(studio)
        self.values, self.rate = ValuesTable(studio), RatePlot(studio)
        self.tabs = QTabBar(drawBase=False, expanding=False, usesScrollButtons=True)
        self.tabs.setElideMode(Qt.TextElideMode.ElideNone)
        self.tabs.setFont(theme.font(bold=True))
        self._pages = QStackedWidget()
        pages = (
            self.values,
            PlotPanel(self.parameters),
            self.table,
            PlotPanel(self.rate),
            PlotPanel(self.sweep),
            self.inside,
        )
        for title, page in zip(_TITLES, pages, strict=True):
            self.tabs.addTab(title)
            self._pages.addWidget(page)

        def closer(close: Callable[[], object]) -> QWidget:
            return icon_button("close", "Close this tab", close)

        self._tools: dict[str, list[QWidget]] = {
            "Runs": [
                button(
                    "Remove", lambda: studio.edit(edits.remove), "Remove the selected run.", "chip"
                )
            ],
            "Sweep": [closer(lambda: studio.set_view(sweep=None))],
            "This step": [
                self.inside.notation,
                self.inside.overlays,
                closer(lambda: studio.set_view(inside=False)),
            ],
        }
        tools = [tool for group in self._tools.values() for tool in group]
        header = row(self.tabs, *tools, gap=4)
        header.setStretchFactor(self.tabs, 1)
        self.setLayout(column(header, self._pages, gap=2))
        self.tabs.currentChanged.connect(self._turn_to)

    @property
    def wants_width(self) -> bool:
        """The arithmetic reads best with its table and equations side by side."""
        return self._pages.currentWidget() is self.inside

    def show_topics(self, topics: dict[str, object]) -> None:
        """A tab whose topic is new comes forward."""
        earlier, self._topics = self._topics, topics
        if self._topics == earlier:
            return
        for index, title in enumerate(_TITLES):
            self.tabs.setTabVisible(index, title in self._topics)
        fresh = [title for title, topic in self._topics.items() if topic != earlier.get(title)]
        if fresh or (self._topics and _TITLES[self.tabs.currentIndex()] not in self._topics):
            self.tabs.setCurrentIndex(_TITLES.index((fresh or list(self._topics))[-1]))
        self._turn_to(self.tabs.currentIndex())

    def _turn_to(self, index: int) -> None:
        self._pages.setCurrentIndex(index)
        for title, tools in self._tools.items():
            for tool in tools:
                tool.setVisible(title == _TITLES[index])
