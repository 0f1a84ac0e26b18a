"""Moving through a lesson, and writing one. Each gives a new project, or raises ValueError."""

from collections.abc import Sequence
from dataclasses import replace

from gdstudio.files.card import USUAL_CONTROLS, Card
from gdstudio.files.project import Lesson, Project, Scene, View


def go_to(project: Project, place: int) -> Project:
    """Put up a scene's data and runs."""
    return replace(project.lesson.scenes[place].setup, lesson=project.lesson, place=place)


def opening_view(scene: Scene, earlier: View | None = None) -> View:
    """A prediction hides what lies ahead. A blindfolded walk stays, to compare with the descent."""
    view = replace(scene.view, show_ahead=scene.view.show_ahead and not scene.card.question)
    if earlier and earlier.blindfold and view.blindfold and not is_walk(scene.card, view):
        return replace(view, footsteps=earlier.footsteps)
    return view


def is_walk(card: Card | None, view: View) -> bool:
    """Whether the student does the walking, with no descent to watch."""
    return view.blindfold and card is not None and "playback" not in card.controls


def capture(project: Project, view: View) -> Project:
    """Add what is on screen as a scene, after the current one."""
    scenes = list(project.lesson.scenes)
    place = project.place + bool(scenes)
    usual = tuple(name for name in USUAL_CONTROLS if _applies(name, project))
    controls = project.scene.card.controls if project.scene else usual
    card = Card(f"Scene {len(scenes) + 1}", controls=controls)
    scenes.insert(place, Scene(card, project.setup, _fresh(view)))
    return _with_scenes(project, scenes, place)


def recapture(project: Project, view: View) -> Project:
    """Keep the current scene's words, with what is now on screen."""
    return _with_current(project, setup=project.setup, view=_fresh(view))


def write(project: Project, card: Card) -> Project:
    return _with_current(project, card=card)


def retitle(project: Project, title: str) -> Project:
    return replace(project, lesson=replace(project.lesson, title=title))


def move(project: Project, by: int) -> Project:
    scenes = list(project.lesson.scenes)
    place = min(max(project.place + by, 0), len(scenes) - 1)
    scenes.insert(place, scenes.pop(project.place))
    return _with_scenes(project, scenes, place)


def remove(project: Project) -> Project:
    scenes = list(project.lesson.scenes)
    del scenes[project.place]
    if not scenes:
        return project.setup
    place = min(project.place, len(scenes) - 1)
    return go_to(_with_scenes(project, scenes, place), place)


def _applies(control: str, project: Project) -> bool:
    if control == "playback":
        return True
    return project.settings.plays_a_part(control) and not (control == "noise" and project.data)


def _fresh(view: View) -> View:
    return replace(view, answer=None, footsteps=())


def _with_current(project: Project, **changes: object) -> Project:
    scenes = list(project.lesson.scenes)
    scenes[project.place] = replace(scenes[project.place], **changes)  # type: ignore[arg-type]
    return _with_scenes(project, scenes, project.place)


def _with_scenes(project: Project, scenes: Sequence[Scene], place: int) -> Project:
    return replace(project, lesson=Lesson(project.lesson.title, tuple(scenes)), place=place)
