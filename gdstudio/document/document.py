"""The open project, where it is saved, and its undo history."""

from pathlib import Path

from gdstudio.files.project import Project

_MOST_EDITS = 1000
_MOST_BYTES = 500_000_000  # of data sets kept only so that edits can be undone


class Document:
    def __init__(
        self,
        project: Project,
        path: Path | None = None,
        *,
        saved: bool = True,
        built_in: str = "",
        fingerprint: str | None = None,
    ) -> None:
        self.project = project
        self.path = path
        self.fingerprint = fingerprint  # of the file, when it was last opened or saved
        self.built_in = built_in  # the name of the built-in lesson that this is, if any
        self._saved = project if saved else None
        self._undone: list[Project] = []
        self._earlier: list[Project] = []
        self.in_gesture = False

    @property
    def modified(self) -> bool:
        """Turning a lesson's pages changes nothing, nor does trying a built-in one's controls."""
        project, saved = self.project, self._saved
        if not (saved and project.scene and project.lesson == saved.lesson):
            return project != saved
        only_tried = bool(self.built_in) and project.data is project.scene.setup.data
        return project != saved and not (project.is_at_scene or only_tried)

    @property
    def name(self) -> str:
        return self.path.stem if self.path else self.project.lesson.title or "Untitled"

    @property
    def can_undo(self) -> bool:
        return bool(self._earlier)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def edit(self, project: Project, *, gesture: bool = False) -> None:
        """Edits made during one gesture, such as a drag, are undone together."""
        if project != self.project:
            if not (gesture and self.in_gesture):
                self._earlier.append(self.project)
                self._forget_oldest()
            self._undone.clear()
            self.in_gesture = gesture
        self.project = project

    def end_gesture(self) -> None:
        if self.in_gesture and self._earlier[-1] == self.project:
            self._earlier.pop()
        self.in_gesture = False

    def undo(self) -> None:
        self._travel(self._earlier, self._undone)

    def redo(self) -> None:
        self._travel(self._undone, self._earlier)

    def abandon_edit(self) -> None:
        """Undo, leaving nothing to redo: for an edit that turned out not to work."""
        self._travel(self._earlier, [])

    def mark_saved(self, project: Project, path: Path, fingerprint: str | None = None) -> None:
        self._saved, self.path, self.fingerprint, self.built_in = project, path, fingerprint, ""

    def _travel(self, source: list[Project], destination: list[Project]) -> None:
        self.end_gesture()
        if source:
            destination.append(self.project)
            self.project = source.pop()

    def _forget_oldest(self) -> None:
        def held() -> int:
            kept = {project.data for project in self._earlier if project.data}
            return sum(data.x.nbytes + data.y.nbytes for data in kept)

        while len(self._earlier) > _MOST_EDITS or (len(self._earlier) > 1 and held() > _MOST_BYTES):
            del self._earlier[0]
