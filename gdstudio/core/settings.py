"""Every setting, declared once. The form, the flags, the keywords and the file derive from it."""

import difflib
from dataclasses import dataclass, field, fields, replace
from typing import Any

from gdstudio.core import limits
from gdstudio.core.kinds import Choice, Kind, Point, Real, Whole


@dataclass(frozen=True)
class Spec:
    default: Any  # None: picked to suit the problem
    kind: Kind
    label: str
    help: str
    generates_data: bool = False


def _setting(default: Any, kind: Kind, label: str, help: str, generates_data: bool = False) -> Any:
    spec = Spec(default, kind, label, help, generates_data)
    return field(default=default, metadata={"spec": spec})


_ANY_SIZE = Real(-1e15, 1e15)


@dataclass(frozen=True)
class Settings:
    """What decides a run, besides the user's own data. Always valid."""

    variant: str = _setting(
        "batch",
        Choice({"batch": "Batch", "stochastic": "Stochastic", "mini-batch": "Mini-batch"}),
        "Variant",
        "How many rows buy one step: all of them (batch), one (stochastic) or a few "
        "(mini-batch). Fewer rows make a step cheaper but less well aimed.",
    )
    alpha: float | None = _setting(
        None,
        Real(1e-150, 1e150),
        "Learning rate α",
        "Each step is alpha times the gradient, downhill. Too small and the descent crawls; "
        "too large and it overshoots the minimum.",
    )
    batch_size: int = _setting(
        50,
        Whole(1, limits.MAX_ROWS),
        "Batch size",
        "Rows in each mini-batch. Larger batches give steadier steps, but fewer in an epoch. "
        "An epoch's last batch may be smaller.",
    )
    epochs: int | None = _setting(
        None,
        Whole(1, limits.MAX_STEPS),
        "Epochs",
        "Passes through the data. Batch makes one step in an epoch; stochastic makes one a row.",
    )
    start: str | tuple[float, ...] = _setting(
        "random",
        Point(),
        "Start",
        "Where the descent begins: random (standard normal), zeros, or numbers in the data's "
        "units, intercept first.",
    )
    order: str = _setting(
        "shuffle",
        Choice({"shuffle": "Shuffled", "in-order": "In order", "replacement": "With replacement"}),
        "Batch order",
        "How an epoch's rows are drawn: shuffled anew, in the data's own order, or at random "
        "with repeats allowed.",
    )
    cost: str = _setting(
        "half-mse",
        Choice({"half-mse": "Σe² / 2m", "mse": "Σe² / m", "sse": "Σe²"}),
        "Cost",
        "Courses differ: half-mse is sum(e^2)/(2m), mse is sum(e^2)/m and sse is sum(e^2). All "
        "have the same best line, but the same alpha takes larger steps under the last two.",
    )
    scale: str | None = _setting(
        None,
        Choice({"none": "As they are", "standardize": "Standardized"}),
        "Features",
        "Standardizing gives each feature mean 0 and standard deviation 1, which turns a narrow "
        "ravine into a round bowl.",
    )
    seed: int = _setting(
        42,
        Whole(0, 2**32 - 1),
        "Seed",
        "Fixes the generated points, the random start and the shuffles, so a run repeats exactly.",
    )
    noise: float = _setting(
        1.0,
        Real(0, 1e15),
        "Noise",
        "Standard deviation of the points about the true line. It raises the lowest possible "
        "cost, and makes small batches disagree.",
        generates_data=True,
    )
    points: int = _setting(
        100, Whole(1, limits.MAX_ROWS), "Points", "How many rows to generate.", generates_data=True
    )
    intercept: float = _setting(
        4.0, _ANY_SIZE, "True intercept", "The true line's height at x = 0.", generates_data=True
    )
    slope: float = _setting(
        3.0, _ANY_SIZE, "True slope", "The true line's rise per unit of x.", generates_data=True
    )
    x_min: float = _setting(
        0.0,
        _ANY_SIZE,
        "Smallest x",
        "Where x begins. The further x lies from 0, the narrower the ravine.",
        generates_data=True,
    )
    x_max: float = _setting(
        2.0,
        _ANY_SIZE,
        "Largest x",
        "Where x ends. Large x steepens the cost, which lowers the limit on alpha.",
        generates_data=True,
    )
    outliers: int = _setting(
        0,
        Whole(0, limits.MAX_ROWS),
        "Outliers",
        "How many points to throw far above the line. Squared error gives them a strong pull.",
        generates_data=True,
    )

    def __post_init__(self) -> None:
        for name in SPECS:
            object.__setattr__(self, name, read_setting(name, getattr(self, name)))
        if self.x_min > self.x_max:
            raise ValueError(f"x min ({self.x_min:g}) must not be above x max ({self.x_max:g})")
        if self.outliers > self.points:
            raise ValueError(
                f"outliers ({self.outliers:,}) must not be more than points ({self.points:,})"
            )

    def changed(self, **changes: Any) -> "Settings":
        for name in changes.keys() - SPECS.keys():
            close = difflib.get_close_matches(name, SPECS, n=1)
            hint = f"did you mean {close[0]}?" if close else f"there are {', '.join(SPECS)}"
            raise ValueError(f"there is no setting named {name!r}; {hint}")
        return replace(self, **changes)


SPECS: dict[str, Spec] = {each.name: each.metadata["spec"] for each in fields(Settings)}


def read_setting(name: str, value: object) -> Any:
    """The setting's proper value from text or a Python value. None asks for its default."""
    if value is None:
        return SPECS[name].default
    try:
        return SPECS[name].kind.read(value)
    except ValueError as error:
        raise ValueError(f"{name.replace('_', ' ')} {error}") from None


def refuse_generator_options(options: dict[str, Any]) -> None:
    """With a user's own data these would be ignored, which the user should hear."""
    for name, value in options.items():
        if value is not None and SPECS[name].generates_data:
            raise ValueError(f"{name.replace('_', ' ')} applies only to generated data")
