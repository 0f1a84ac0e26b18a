"""Holds a built-in scene to its word. A test named test_03_2_… is given lesson 3, scene 2."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import textbook
from pytest import approx

from gdstudio.document.edits import change_settings
from gdstudio.document.snapshot import compute
from gdstudio.lessons.catalogue import lesson_titles, load_lesson
from gdstudio.lessons.goals import standing
from gdstudio.lessons.scenes import is_walk

NUMBER = r"([−-]?\d(?:[\d,]*\d)?(?:\.\d+)?)"


@cache
def scenes():
    return {
        f"{name[:2]}_{place}": scene
        for name in lesson_titles()
        for place, scene in enumerate(load_lesson(name).lesson.scenes, 1)
    }


def claims(test):
    """Hands the test its scene, and fails if it leaves a number, question or goal unchecked."""

    def checked():
        scene = Claims(scenes()[test.__name__[5:9]])
        test(scene)
        assert not re.findall(r"\S*(?<![_\d])\d\S*", scene.unread)
        assert scene.answered == bool(scene.card.question)
        assert scene.reached == bool(scene.card.goal)

    return checked


class Claims:
    def __init__(self, scene):
        self.card, self.view, self.project = scene.card, scene.view, scene.setup
        self.settings = self.project.settings
        *_, snapshot = compute(self.project, None)
        self.run, self.runs = snapshot.run, snapshot.runs
        asked = self.card.question
        texts = [self.card.text, *([asked.prompt, asked.explanation] if asked else [])]
        self.words = self.unread = "\n".join(texts)
        self.answered = self.reached = False

    def says(self, phrase, *values):
        """The card has this phrase, with exactly these numbers at its #s."""
        assert [number(each) for each in self._read(phrase)] == approx(list(values), rel=1e-9)

    def says_about(self, phrase, *values):
        """The same, to as many decimals as the card gives."""
        for text, value in zip(self._read(phrase), values, strict=True):
            assert number(text) == round(value, len(text.partition(".")[2]))

    def answer(self, truths):
        """Given whether each choice is true, only the card's right one is."""
        asked = self.card.question
        assert tuple(truths) == asked.choices
        assert [choice for choice in truths if truths[choice]] == [asked.choices[asked.right]]
        self.answered = True

    def trying(self, **changes):
        """The run after changes that the scene lets a student make."""
        can_drag = "cost" in self.view.tiles or self.view.cursor == 0
        assert changes.keys() <= {*self.card.controls, *(["start"] if can_drag else [])}
        if "alpha" in changes:  # the slider gives two digits
            assert changes["alpha"] == float(f"{changes['alpha']:.2g}")
        return self.supposing(**changes)

    def supposing(self, **changes):
        *_, snapshot = compute(change_settings(self.project, changes), None)
        return snapshot.run

    def meets_goal(self, footsteps=(), **changes):
        assert not footsteps or is_walk(self.card, self.view)
        view = replace(self.view, footsteps=footsteps)
        return standing(self.card.goal, self.trying(**changes), view).met

    def reach(self, **how):
        assert not self.meets_goal() and self.meets_goal(**how)
        self.reached = True

    def _read(self, phrase):
        found = re.search(NUMBER.join(map(re.escape, phrase.split("#"))), self.words)
        assert found, f"the card does not say {phrase!r}"
        start, end = found.span()
        self.unread = self.unread[:start] + " " * (end - start) + self.unread[end:]
        return found.groups()


def number(text):
    return float(text.replace("−", "-").replace(",", ""))


def points(run):
    data = run.plan.problem.data
    return data.x, data.y


def best_fit(run):
    """The least-squares parameters and their cost, from NumPy."""
    x, y = points(run)
    theta = np.linalg.lstsq(textbook.design(x), y, rcond=None)[0]
    return theta, textbook.cost(theta, textbook.design(x), y)


def curvatures(run):
    """The Hessian's eigenvalues, smallest first."""
    table = textbook.design(points(run)[0], run.scale)
    return np.linalg.eigvalsh(table.T @ table / len(table))


def limit(run):
    return 2 / curvatures(run)[-1]


def excess(run, last):
    """How far above the minimum the last costs are, on average."""
    return run.costs[-last:].mean() - best_fit(run)[1]


def moves(run):
    return np.diff(run.thetas, axis=0)


def falls(costs):
    return bool((np.diff(costs) < 1e-12).all())


def rises(costs):
    return bool((np.diff(costs) > 0).all())


def zigzags(run, steps=10):
    """Whether each of the first steps turns back on the one before."""
    first = moves(run)[:steps]
    return bool(((first[1:] * first[:-1]).sum(axis=1) < 0).all())
