"""Settings made definite for their data: everything a descent needs, checked before it starts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gdstudio.core import limits, randomness
from gdstudio.core.arrays import Floats
from gdstudio.core.batches import Batches
from gdstudio.core.dataset import Dataset
from gdstudio.core.forecast import Forecast
from gdstudio.core.generator import Recipe
from gdstudio.core.numbers import count, show
from gdstudio.core.problem import Problem
from gdstudio.core.settings import SPECS, Settings

TEXTBOOK_ALPHA = 0.1
TEXTBOOK_EPOCHS = 500


@dataclass(frozen=True)
class Origin:
    """The work already done by the run that this one continues."""

    steps: int = 0
    examples: int = 0

    def __post_init__(self) -> None:
        if not 0 <= self.steps <= self.examples < 2**53:
            raise ValueError("a run continues from a place that no run can reach")


BEGINNING = Origin()


@dataclass(frozen=True, eq=False)
class Plan:
    settings: Settings  # as asked for, with None where gdstudio was left to pick
    origin: Origin
    problem: Problem
    batches: Batches
    start: Floats
    alpha: float
    epochs: int
    picked: str  # a sentence on what was picked, if the user should know

    @property
    def steps(self) -> int:
        return self.epochs * self.batches.per_epoch - self.batches.place_in_epoch(1)

    @property
    def forecast(self) -> Forecast:
        return Forecast(self.problem, self.batches, self.start)

    @property
    def definite(self) -> Settings:
        """Settings that give this very run, with nothing left to pick."""
        return self.settings.changed(alpha=self.alpha, epochs=self.epochs, scale=self.problem.scale)

    def as_variant(self, variant: str) -> "Plan":
        settings = self.settings.changed(variant=variant)
        return replace(self, settings=settings, batches=Batches(self.batches.rows, settings))


def make_plan(
    settings: Settings,
    data: Dataset | None = None,
    origin: Origin = BEGINNING,
    known: Sequence[Problem] = (),
) -> Plan:
    """Plan a run on `data`, or on generated points. Raises ValueError if it cannot be run."""
    check(settings, data)
    usual_x = (settings.x_min, settings.x_max) == (SPECS["x_min"].default, SPECS["x_max"].default)
    textbook = data is None and usual_x
    # A given α means the data as they are, so that published numbers reproduce.
    scale = settings.scale or ("none" if textbook or settings.alpha else "standardize")
    problem = Problem.of(data or Recipe.of(settings), settings.cost, scale, known)
    batches = Batches(problem.data.rows, settings, origin.examples)
    start = _start(settings, problem)
    forecast = Forecast(problem, batches, start)
    if textbook:
        alpha = settings.alpha or TEXTBOOK_ALPHA
        epochs = settings.epochs or forecast.brief_epochs(TEXTBOOK_EPOCHS)
    else:
        alpha = settings.alpha or forecast.watchable_alpha()
        epochs = settings.epochs or forecast.ample_epochs()
    picked = "" if textbook else _picked(settings, scale, alpha, epochs)
    return Plan(settings, origin, problem, batches, start, alpha, epochs, picked)


def check(settings: Settings, data: Dataset | None) -> None:
    """Refuse settings that do not fit the data or the limits. Instant at any size."""
    rows, parameters = (data.rows, data.features + 1) if data else (settings.points, 2)
    if isinstance(settings.start, tuple) and len(settings.start) != parameters:
        raise ValueError(
            f"start needs {parameters} numbers, intercept first, not {len(settings.start)}"
        )
    per_epoch, most = Batches(rows, settings).per_epoch, limits.most_steps(parameters)
    if settings.epochs and settings.epochs * per_epoch > most:
        raise ValueError(
            f"{settings.epochs:,} epochs of {count(per_epoch, 'step')} is more than the limit of "
            f"{most:,} steps; use at most {count(most // per_epoch, 'epoch')}"
        )


def _start(settings: Settings, problem: Problem) -> Floats:
    if settings.start == "random":
        return randomness.for_start(settings.seed).randn(problem.parameters)
    if settings.start == "zeros":
        return np.zeros(problem.parameters)
    return problem.scaling.from_data_units(np.array(settings.start))


def _picked(settings: Settings, scale: str, alpha: float, epochs: int) -> str:
    picks = []
    if settings.scale is None and scale == "standardize":
        picks.append("standardized features")
    if settings.alpha is None:
        picks.append(f"a learning rate of {show(alpha)}")
    if settings.epochs is None:
        picks.append(count(epochs, "epoch"))
    return f"Picked for these data: {', '.join(picks)}." if picks else ""
