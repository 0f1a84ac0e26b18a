"""The line along the bottom: the verdict and its fixes, progress, or why an edit was refused."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QWidget

from gdstudio.core.numbers import count, show
from gdstudio.core.run import Run
from gdstudio.core.verdict import Fix, Verdict
from gdstudio.document.arithmetic import true_minus
from gdstudio.gui import theme
from gdstudio.gui.studio import Studio
from gdstudio.gui.widgets.basics import announce, button, explain, label, row
from gdstudio.gui.widgets.icons import Badge
from gdstudio.gui.worker import Deferred

_MOODS = {
    "Converged": "good",
    "Goal met": "good",
    "Diverged": "bad",
    "Undefined": "bad",
    "Not changed": "bad",
}
_NEUTRAL = ("", "Computing", "Predict", "Watch", "One step")


class VerdictBar(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self._fixes: tuple[Fix, ...] = ()
        self._withheld = self._postponed = False
        self._usual_height = 44
        self._rehearsed: Deferred[tuple[Fix, ...]] = Deferred(self)
        self._rehearsed.arrived.connect(self._offer_fixes)
        self._badge = Badge()
        self.outcome, self.reason = label(bold=True), label(wrap=True)
        self.reason.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.fix_buttons = [button("", partial(self._apply, index)) for index in range(2)]
        self.progress = QProgressBar(textVisible=False, maximum=1000)
        self.progress.setFixedWidth(180)
        self.cancel = button("Cancel", studio.stop_computing, "Keep the steps made so far (Esc)")
        self.restart = button("Compute it all", studio.recompute)
        self._extras = [*self.fix_buttons, self.progress, self.cancel, self.restart]
        self._row = row(self._badge, self.outcome, self.reason, *self._extras)
        self._row.setStretchFactor(self.reason, 1)
        self.setLayout(self._row)
        self._say("", "")
        self._slow = QTimer(self, singleShot=True, interval=200)
        self._slow.timeout.connect(self._refresh)
        studio.project_changed.connect(self._watch_for_slowness)
        studio.changed.connect(self._refresh)
        studio.refused.connect(self._show_refusal)
        studio.player.moved.connect(self._reveal_at_end)
        studio.player.ended.connect(self._announce_end)

    def set_usual_height(self, height: int) -> None:
        if height != self._usual_height:
            self._usual_height = height
            self._fit_height()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_height()

    def _refresh(self) -> None:
        self._slow.stop()
        studio, snapshot = self._studio, self._studio.snapshot
        self._withheld = self._should_withhold()
        if studio.computing:
            self.progress.setValue(
                round(snapshot.progress * 1000) if snapshot and not snapshot.finished else 0
            )
            self._say(
                "Computing", "You can play the steps made so far.", self.progress, self.cancel
            )
        elif not snapshot:
            return
        elif not studio.up_to_date:
            self._say("Stopped", "The plots still show the earlier settings.", self.restart)
        elif not (verdict := snapshot.run.verdict) or not snapshot.finished:
            self._say("Stopped", f"{count(snapshot.run.steps, 'step')} were made.", self.restart)
        elif self._withheld:
            when = "once you have answered" if studio.predicting else "at the end of the run"
            task = "Predict" if studio.view.answer is None else "Watch"
            self._say(task, f"The verdict appears {when}.")
        elif verdict.outcome in ("Too slow", "Converged") and self._meets_goal(snapshot.run):
            self._say("Goal met", "The run does what this scene asks.")
        elif verdict.outcome == "Too slow" and studio.card and snapshot.run.steps == 1:
            before, after = (show(snapshot.run.cost_at(step), 3) for step in (0, 1))
            self._say("One step", f"The cost went from {before} to {after}.")
        else:
            self._fixes = self._fixes_for(snapshot.run, verdict)
            for widget, fix in zip(self.fix_buttons, self._fixes, strict=False):
                widget.setText(fix.label)
            fixes, name = self.fix_buttons[: len(self._fixes)], ""
            if len(snapshot.runs) > 1:
                name = snapshot.names[snapshot.project.selected]
            self._say(verdict.outcome, verdict.reason, *fixes, whose=name)

    def _meets_goal(self, run: Run) -> bool:
        """The verdict's own measure of arriving is stricter, and would seem to disagree."""
        card = self._studio.card
        if not card or not card.goal or card.goal.measure == "by-hand":
            return False
        from gdstudio.lessons.goals import standing

        return standing(card.goal, run, self._studio.view).met

    def _fixes_for(self, run: Run, verdict: Verdict) -> tuple[Fix, ...]:
        """Each is rehearsed first, which must hold up neither the picture nor a drag."""
        self._postponed = self._studio.document.in_gesture
        if self._postponed or self._studio.card:  # a lesson leaves the fixing to the student
            return ()
        quick = verdict.suggestions == ()
        return self._rehearsed.get(run, lambda _: verdict.fixes, quick=quick) or ()

    def _watch_for_slowness(self) -> None:
        if self._postponed and not (self._studio.computing or self._studio.document.in_gesture):
            self._postponed = False
            self._refresh()
        if self._studio.computing and not self._slow.isActive():
            self._slow.start()

    def _offer_fixes(self) -> None:
        if self.outcome.text() != "Not changed":  # a refusal since then is the newer news
            self._refresh()

    def _should_withhold(self) -> bool:
        studio = self._studio
        shows_ahead = not studio.snapshot or studio.snapshot.shows_ahead(studio.view)
        return studio.predicting or not (shows_ahead or studio.player.at_end)

    def _reveal_at_end(self) -> None:
        if self._withheld != self._should_withhold():
            self._refresh()

    def _announce_end(self) -> None:
        announce(self, f"The run has ended. {self.outcome.text()}. {self.reason.text()}")

    def _show_refusal(self, reason: str) -> None:
        self._slow.stop()
        self._say("Not changed", f"{reason}.")
        announce(self, f"Not changed: {reason}")

    def _say(self, outcome: str, reason: str, *extras: QWidget, whose: str = "") -> None:
        colours, mood = theme.current(), _MOODS.get(outcome, "caution")
        colour = colours.muted if outcome in _NEUTRAL else getattr(colours, mood)
        style = f"color: {colour}"
        if style != self.outcome.styleSheet():
            self.outcome.setStyleSheet(style)
        self._badge.show_icon(mood, colour)
        self.outcome.setText(outcome)
        name = self.fontMetrics().elidedText(whose, Qt.TextElideMode.ElideRight, 220)
        sentence = true_minus(reason[:1].upper() + reason[1:])
        self.reason.setText(f"{sentence} ({name})" if name else sentence)
        explain(self.reason, self.reason.text())
        for widget in self._extras:
            widget.setVisible(widget in extras)
        self._fit_height()

    def _fit_height(self) -> None:
        """Only a sentence that would be cut may resize the plots under the user's hand."""
        self._row.activate()
        needed = self.reason.heightForWidth(max(self.reason.width(), 250)) + 2
        self.setFixedHeight(max(self._usual_height, needed))

    def _apply(self, index: int) -> None:
        self._studio.change_settings(self._fixes[index].changes)
