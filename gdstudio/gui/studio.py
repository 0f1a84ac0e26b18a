"""The state that all panels share: the document, how it is viewed, and its latest snapshot."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from gdstudio.document import edits
from gdstudio.document.document import Document
from gdstudio.document.snapshot import Snapshot, compute
from gdstudio.document.topics import Topics, front_tab, side_topics
from gdstudio.files.card import Card
from gdstudio.files.project import NO_CHOICE, Layer, Project, View, Zoom
from gdstudio.gui.player import Player
from gdstudio.gui.worker import Report, Worker
from gdstudio.lessons import scenes

if TYPE_CHECKING:
    from gdstudio.core.checking.finding import Finding

# A zoom means nothing once its plot's axes measure something else.
_ZOOMS_LOST = {
    "unit": {"loss", "parameters", "rate"},
    "log_work": {"loss", "parameters", "rate"},
    "log_cost": {"loss"},
    "pair": {"contour"},
}


class Studio(QObject):
    project_changed = Signal()  # at once, on any edit
    changed = Signal()  # the snapshot or the view: time to draw
    refused = Signal(str)
    let_go = Signal()  # a large problem is over: views out of sight must not keep it in memory

    def __init__(self, parent: QObject, project: Project) -> None:
        super().__init__(parent)
        self.document = self._document_drawn = Document(project)
        self.view = View()
        self.snapshot: Snapshot | None = None
        self.topics: Topics = {}
        self.finding: Finding | None = None  # on a student's steps, while those are being checked
        self._authoring = False
        self.player = Player(self)
        self._opening_view: View | None = None
        self._plays_on_opening = False
        self.player.moved.connect(self._reveal_by_moving)
        self._home_zooms: dict[str, Zoom] = {}
        self._worker = Worker(self)
        self._worker.progressed.connect(self._show)
        self._worker.finished.connect(self._show)
        self._worker.failed.connect(self._back_out)

    @property
    def project(self) -> Project:
        return self.document.project

    @property
    def computing(self) -> bool:
        return self._worker.busy

    @property
    def up_to_date(self) -> bool:
        return self.snapshot is not None and _same(self.snapshot.project, self.project)

    @property
    def card(self) -> Card | None:
        """Of the scene that the plots are showing, if any."""
        scene = self.snapshot and self.snapshot.project.scene
        return scene.card if scene else None

    @property
    def authoring(self) -> bool:
        """Whether a lesson is being written. Undo can take away the last scene meanwhile."""
        return self._authoring and self.project.scene is not None

    @authoring.setter
    def authoring(self, authoring: bool) -> None:
        self._authoring = authoring

    @property
    def predicting(self) -> bool:
        return self.snapshot is not None and self.snapshot.project.is_predicting(self.view)

    @property
    def view_to_save(self) -> View:
        return self._opening_view or replace(self.view, cursor=self.player.position)

    def open(self, document: Document, view: View) -> None:
        # The view waits for its snapshot: it may name parameters that the old one lacks.
        self.document, self._opening_view, self._authoring = document, view, False
        self._plays_on_opening = False
        self.recompute()

    def edit(self, change: Callable[[Project], Project], *, gesture: bool = False) -> bool:
        """Apply a change, or announce why it cannot be made and leave everything as it was."""
        try:
            project = change(self.project)
        except ValueError as error:
            self.project_changed.emit()  # puts the controls back
            self.refused.emit(str(error))
            return False
        if not _same(project, self.project):
            self.document.edit(project, gesture=gesture)
            self.recompute()
        return True

    def edit_with_snapshot(
        self, change: Callable[[Project, Snapshot], Project], **options: bool
    ) -> bool:
        """For edits that build on computed runs; refused while those are out of date."""
        snapshot = self.snapshot
        if not snapshot or (
            snapshot.project.runs != self.project.runs and not options.get("gesture")
        ):
            self.refused.emit("the runs are not ready yet; try again once they are computed")
            return False
        return self.edit(lambda project: change(project, snapshot), **options)

    def change_settings(self, changes: dict[str, Any], *, gesture: bool = False) -> None:
        if snapshot := self.snapshot:
            changes = edits.keeping_scale(self.project, changes, lambda: snapshot.problem.scale)
        self.edit(lambda project: edits.change_settings(project, changes), gesture=gesture)

    def end_gesture(self) -> None:
        self.document.end_gesture()
        self.project_changed.emit()

    def select(self, index: int) -> None:
        self.edit(lambda project: replace(project, selected=index % len(project.runs)))

    def turn_to(self, project: Project) -> None:
        """Take up a project that is at another scene, or at none, as the scene would have it."""
        self._opening_view = scenes.opening_view(project, self.project, self.view_to_save)
        self._plays_on_opening = False
        self.document.end_gesture()
        self.document.edit(project)
        self.recompute()

    def reveal(self, choice: int) -> None:
        """Answer the scene's question, and play what happens."""
        scene = self.project.scene
        self.set_view(answer=choice)
        if scene and "playback" in scene.card.controls:
            self._plays_on_opening = self._opening_view is not None
            if not self._plays_on_opening:
                self.player.play_on()

    def undo(self) -> None:
        self._travel(self.document.undo)

    def redo(self) -> None:
        self._travel(self.document.redo)

    def set_view(self, **changes: Any) -> None:
        self.view = replace(self.view, **changes)
        if self._opening_view:
            self._opening_view = replace(self._opening_view, **changes)
        for name in changes:
            self._drop_zooms(_ZOOMS_LOST.get(name, set()))
        if self.snapshot:
            self._show(self.snapshot)

    @property
    def home_zooms(self) -> dict[str, Zoom]:
        """What resetting the views goes back to: a scene may have framed its plots."""
        return self._home_zooms if self.project.scene else {}

    def reset_zoom(self, plot: str) -> None:
        zooms = {key: zoom for key, zoom in self.view.zooms.items() if key != plot}
        self.set_view(zooms=zooms | {k: zoom for k, zoom in self.home_zooms.items() if k == plot})

    def toggle_layer(self, layer: Layer) -> None:
        self.set_view(layers=self.view.layers ^ {layer})

    def restart_view(self, **changes: Any) -> None:
        """Look at the next snapshot from its beginning, unzoomed."""
        self._opening_view = replace(self.view, cursor=0, pair=(0, 1), zooms={}, tab="", **changes)
        if self.snapshot and not self.computing:
            self._show(self.snapshot)

    def recompute(self) -> None:
        project, earlier = self.project, self.snapshot

        def job(report: Report) -> Snapshot:
            for snapshot in compute(project, earlier, lambda: report(None)):
                report(snapshot)
            return snapshot

        self._worker.start(job)
        self.project_changed.emit()

    def announce(self) -> None:
        """Have every panel show the state afresh."""
        self.project_changed.emit()
        self.changed.emit()

    def stop_computing(self) -> None:
        self._worker.cancel()
        self.player.more_coming = False
        self.changed.emit()

    def _travel(self, move: Callable[[], None]) -> None:
        earlier = self.project
        move()
        if _page(self.project) != _page(earlier):
            self._opening_view = scenes.opening_view(self.project, earlier, self.view_to_save)
        self.recompute()

    def _reveal_by_moving(self) -> None:
        """Going on past a prediction shows its answer, whichever key or button does it."""
        moved_on = self.snapshot and self.player.position > self.view.cursor
        if moved_on and self.predicting and not self._opening_view:
            self.set_view(answer=NO_CHOICE)

    def _show(self, snapshot: Snapshot | None) -> None:
        if not snapshot:  # the worker is still planning
            return
        earlier, self.snapshot = self.snapshot, snapshot
        if earlier and earlier.problem is not snapshot.problem and _is_large(earlier):
            self.let_go.emit()
        if earlier and earlier.units != snapshot.units:
            self._drop_zooms({*self.view.zooms, *self._home_zooms})
        opening = None
        if self.up_to_date:
            opening, self._document_drawn = self._opening_view, self.document
        if opening:
            self.view, self._opening_view = opening, None
            self._home_zooms = dict(opening.zooms)
        if max(self.view.pair) >= max(snapshot.problem.parameters, 2):
            self.view = replace(self.view, pair=(0, 1), zooms={})
        known, self.topics = self.topics, side_topics(snapshot, self.view)
        if opening:
            known = self.topics if opening.tab else {}
        if (tab := front_tab(self.topics, known, self.view.tab)) != self.view.tab:
            self.view = replace(self.view, tab=tab)
        self.player.more_coming = self.computing
        self.player.follow(snapshot, self.view.unit, opening.cursor if opening else None)
        if opening and self._plays_on_opening:
            self._plays_on_opening = False
            self.player.play_on()
        self.changed.emit()

    def _drop_zooms(self, plots: set[str]) -> None:
        kept = {name: zoom for name, zoom in self.view.zooms.items() if name not in plots}
        self.view = replace(self.view, zooms=kept)
        for name in plots:
            self._home_zooms.pop(name, None)

    def _back_out(self, error: Exception) -> None:
        if self.document.can_undo or self.document is not self._document_drawn:
            if self.document.can_undo:
                self.document.abandon_edit()
            else:  # a project that has just been opened cannot be run at all
                self.document = self._document_drawn
            if self.document is self._document_drawn:
                self._opening_view = None  # it was for what failed
            if not self.up_to_date:  # what came before was never computed either
                self.recompute()
        self.project_changed.emit()
        if not isinstance(error, ValueError | MemoryError):
            raise error
        self.refused.emit(
            str(error) if isinstance(error, ValueError) else "there is too little memory"
        )


def _is_large(snapshot: Snapshot) -> bool:
    return any(max(run.rows, run.steps) > 100_000 for run in snapshot.runs)


def _page(project: Project) -> tuple[int, View | None]:
    return project.place, project.scene.view if project.scene else None


def _same(first: Project, second: Project) -> bool:
    """Equal, and at the same run and scene too."""
    return first == second and (first.selected, first.place) == (second.selected, second.place)
