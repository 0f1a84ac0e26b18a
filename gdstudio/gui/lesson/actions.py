"""Opening, playing through and writing a lesson, for the buttons and the menu alike."""

from collections.abc import Callable

from gdstudio.document.document import Document
from gdstudio.files.project import NO_CHOICE, Project, View
from gdstudio.gui.file_actions import FileActions
from gdstudio.gui.studio import Studio
from gdstudio.lessons import scenes


class LessonActions:
    def __init__(self, studio: Studio, files: FileActions) -> None:
        self._studio, self._files = studio, files

    def open_built_in(self, name: str) -> None:
        from gdstudio.lessons.catalogue import load_lesson

        if self._files.may_discard():
            project = load_lesson(name)
            view = scenes.opening_view(project.lesson.scenes[0])
            self._studio.open(Document(project, built_in=name), view)

    def neighbour(self, by: int) -> str | None:
        """The built-in lesson that comes this far after the open one."""
        if not (name := self._studio.document.built_in):
            return None
        from gdstudio.lessons.catalogue import lesson_titles

        names = list(lesson_titles())
        place = names.index(name) + by
        return names[place] if 0 <= place < len(names) else None

    def forward(self) -> None:
        """As on a clicker: reveal the answer if one is due, else turn the page."""
        studio, project = self._studio, self._studio.project
        if project.scene and scenes.is_predicting(project.scene.card, studio.view_to_save):
            self.answer(NO_CHOICE)
        elif project.place + 1 < len(project.lesson.scenes):
            self.go_to(project.place + 1)
        elif name := self.neighbour(1):
            self.open_built_in(name)

    def back(self) -> None:
        if self._studio.project.place:
            self.go_to(self._studio.project.place - 1)
        elif name := self.neighbour(-1):
            self.open_built_in(name)
            if self._studio.document.built_in == name:
                self.go_to(len(self._studio.project.lesson.scenes) - 1)

    def go_to(self, place: int) -> None:
        self._studio.turn_to(scenes.go_to(self._studio.project, place))

    def answer(self, choice: int) -> None:
        studio, player = self._studio, self._studio.player
        studio.set_view(answer=choice)
        watchable = studio.card is not None and "playback" in studio.card.controls
        if watchable and not (player.at_end or player.playing):
            player.toggle()

    def toggle_editor(self) -> None:
        self._studio.authoring = not self._studio.authoring
        self._studio.announce()

    def capture(self) -> None:
        self._studio.authoring = True
        self._keep_screen(scenes.capture)

    def recapture(self) -> None:
        self._keep_screen(scenes.recapture)

    def remove(self) -> None:
        if self._studio.project.scene:
            self._studio.turn_to(scenes.remove(self._studio.project))

    def _keep_screen(self, keep: Callable[[Project, View], Project]) -> None:
        view = self._studio.view_to_save
        if self._studio.edit(lambda project: keep(project, view)):
            self._studio.set_view(answer=None)
