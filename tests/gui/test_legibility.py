"""Lists, legends and readouts can be read and used in the room that they have."""

import pytest
from driver import inked, open_text, pixels
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QWheelEvent
from PySide6.QtWidgets import QApplication

from gdstudio.gui import theme
from gdstudio.gui.dialogs.data_table import DataTable
from gdstudio.gui.widgets.key import Key, KeyEntry


@pytest.mark.parametrize("choice", ["light", "dark"])
def test_a_list_shows_its_current_choice(app, choice):
    app.window.set_theme(choice)
    box = app.window.stage.transport.speed
    box.showPopup()
    view = box.view()
    current = pixels(view.viewport().grab(view.visualRect(view.currentIndex())))
    box.hidePopup()
    for colour in (theme.current().accent, theme.current().on_accent):
        assert (abs(current - QColor(colour).getRgb()[:3]).max(axis=2) < 30).any()


def test_scrolling_past_a_list_leaves_it_alone(app):
    at, turn = QPointF(9, 9), QPoint(0, -120)
    wheel = QWheelEvent(at, at, QPoint(), turn, Qt.NoButton, Qt.NoModifier, Qt.NoScrollPhase, False)
    QApplication.sendEvent(app.field("optimizer"), wheel)
    assert app.settings.optimizer == "plain" and not wheel.isAccepted()


def test_a_legend_owns_up_to_what_it_leaves_out(app):
    key = Key()
    key.show_entries([KeyEntry(f"run {n}", "red", "line") for n in range(7)])
    counts = set()
    for width in range(200, 600, 10):
        key.resize(width, 24)
        missing = 7 - sum(bool(entry.colour) for entry in key.fitted())
        assert key.fitted()[-1].text == {0: "run 6", 1: "…"}.get(missing, f"+{missing} more")
        counts.add(missing)
    assert counts >= {0, 1, 2, 5}


def test_seven_parameters_fit_their_legend(app):
    app.type("features", 6)
    key = app.board.side.parameters.parent().key
    assert [entry.text for entry in key.fitted()] == [f"θ{n}" for n in "₀₁₂₃₄₅₆"]


def test_readouts_give_way_before_they_overlap(app):
    app.press("F5")
    app.window.resize(1024, 768)
    app.settle()
    assert list(app.readouts) == ["Step", "Epoch", "θ₀", "θ₁", "Cost J"]


def test_an_upright_fit_is_drawn(app, tmp_path):
    open_text(app, tmp_path / "a.csv", f"x,y\n0.3,1\n{0.1 + 0.2},2\n")
    app.press("End")
    assert inked(app.board.data, 0.3, 1.25) and inked(app.board.data, 0.3, 1.75)


def test_the_data_table_shows_four_columns_at_once(app):
    app.type("features", 3)
    app.press("Ctrl+T")
    table = app.window.findChild(DataTable).view
    assert table.model().columnCount() == 4 and table.horizontalScrollBar().maximum() == 0
    table.window().close()
