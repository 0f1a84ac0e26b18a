"""gdstudio: see gradient descent happen. Importing it loads no Qt."""

from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from gdstudio.core import sweeps
from gdstudio.core.dataset import from_arrays
from gdstudio.core.plan import Plan
from gdstudio.core.planning import make_plan
from gdstudio.core.run import Run, complete
from gdstudio.core.settings import Settings, refuse_generator_options
from gdstudio.core.sweeps import Sweep

__version__ = "0.2.1"
__all__ = ["Run", "Sweep", "run", "show", "sweep"]


def run(x: Any = None, y: Any = None, **options: Any) -> Run:
    """Fit y to x by gradient descent, recording every step.

    x and y are array-likes; left out, the data are generated. With `data=FILE` they name
    columns instead. The other keywords are the options of `gdstudio run`, with underscores.
    Bad input raises ValueError.
    """
    return complete(_plan(x, y, **options))


def sweep(
    x: ArrayLike | None = None,
    y: ArrayLike | None = None,
    *,
    over: str = "alpha",
    values: Sequence[float] | None = None,
    seeds: int | None = None,
    **options: Any,
) -> Sweep:
    """Repeat a run for many `values` of "alpha" or "batch_size", and give each one's final cost."""
    if over == "alpha" and values is not None:
        options.setdefault("scale", "none")  # as for a given alpha in `run`
    return deque(sweeps.sweep(_plan(x, y, **options), over, values, seeds), maxlen=1)[0]


def show(run: Run) -> None:
    """Open the window on a run, and return once it is closed."""
    from gdstudio.files.project import Project
    from gdstudio.gui.app import launch

    if not isinstance(run, Run):
        raise ValueError(f"show needs the result of gdstudio.run, not {type(run).__name__}")
    launch(project=Project.of(run.plan))


def _plan(
    x: Any,
    y: Any,
    data: str | Path | None = None,
    sheet: str | int | None = None,
    decimal: str | None = None,
    **options: Any,
) -> Plan:
    settings = Settings().changed(**options)
    if data is None and (sheet, decimal) != (None, None):
        raise ValueError("sheet and decimal need data=FILE")
    if data is None and x is None and y is None:
        return make_plan(settings)
    refuse_generator_options(options)
    if data is None:
        if x is None or y is None:
            raise ValueError("give both x and y, or neither")
        return make_plan(settings, from_arrays(x, y))
    if not isinstance(data, str | Path):
        raise ValueError(f"data must be a file's path, not {type(data).__name__}")

    from gdstudio.files.tables import load_dataset

    x_names = [] if x is None else x if isinstance(x, list | tuple) else [x]
    y_name, sheet = (None if each is None else str(each) for each in (y, sheet))
    table = load_dataset(Path(data), [str(name) for name in x_names], y_name, sheet, decimal)
    return make_plan(settings, table)
