"""Ways to change a project's runs. Each gives a new project, or raises ValueError."""

from dataclasses import replace
from typing import Any

from gdstudio.core.numbers import round_down, round_up
from gdstudio.core.plan import BEGINNING, Origin, Plan
from gdstudio.core.run import Run
from gdstudio.core.settings import SPECS, Settings
from gdstudio.core.work import work_after
from gdstudio.files.project import MAX_RUNS, Entry, Project

_SHARED = {"start", "seed"} | {name for name, spec in SPECS.items() if spec.generates_data}


def change_settings(project: Project, changes: dict[str, Any]) -> Project:
    """Change the selected run, and every run where the setting is one they share."""
    common = {name: changes[name] for name in changes.keys() & _SHARED if project.shared}
    if project.entry.origin != BEGINNING:
        common.pop("start", None)
    runs = []
    for index, entry in enumerate(project.runs):
        if index == project.selected:
            origin = BEGINNING if "start" in changes else entry.origin
            runs.append(replace(entry, settings=entry.settings.changed(**changes), origin=origin))
        else:
            own = {k: v for k, v in common.items() if k != "start" or entry.origin == BEGINNING}
            runs.append(replace(entry, settings=entry.settings.changed(**own)))
    return replace(project, runs=tuple(runs))


def change_entry(project: Project, index: int, **changes: Any) -> Project:
    return project.with_entry(index, replace(project.runs[index], **changes))


def share(project: Project, shared: bool) -> Project:
    return replace(project, shared=shared)


def pin(project: Project) -> Project:
    """Leave the selected run as it is, and go on with a copy."""
    return _with_added(project, project.settings, project.entry.origin)


def branch(project: Project, run: Run, step: int) -> Project:
    """Add a run that carries on from `step` of `run`, meeting the same batches."""
    plan = run.plan
    origin = Origin(int(work_after(plan, step, "steps")), int(work_after(plan, step, "examples")))
    epochs_left = plan.epochs - (plan.batches.place_in_epoch(1) + step) // plan.batches.per_epoch
    settings = plan.definite.changed(start=run.theta_at(step), epochs=epochs_left or plan.epochs)
    return _with_added(project, settings, origin)


def toggle_visible(project: Project) -> Project:
    if len(project.runs) == 1:
        raise ValueError("the only run cannot be hidden")
    return change_entry(project, project.selected, visible=not project.entry.visible)


def remove(project: Project) -> Project:
    if len(project.runs) == 1:
        raise ValueError("the only run cannot be removed")
    runs = project.runs[: project.selected] + project.runs[project.selected + 1 :]
    if len(runs) == 1:
        runs = (replace(runs[0], visible=True),)
    return replace(project, runs=runs, selected=min(project.selected, len(runs) - 1))


def three_variants(project: Project, plan: Plan) -> Project:
    """Batch, stochastic and mini-batch, at one rate that is stable for all, for equal epochs."""
    single_rows = plan.as_variant("stochastic").forecast
    rows = plan.batches.rows
    base = plan.definite.changed(
        alpha=min(
            plan.alpha, single_rows.brisk_alpha(), plan.as_variant("batch").forecast.brisk_alpha()
        ),
        epochs=single_rows.brief_epochs(50),
        batch_size=max(1, min(plan.settings.batch_size, rows // 10)),
    )
    entries = [Entry(base.changed(variant=name)) for name in ("batch", "stochastic", "mini-batch")]
    return _with_only(project, entries)


def three_rates(project: Project, plan: Plan) -> Project:
    """Batch descent at a rate that crawls, one that converges and one that diverges."""
    forecast = plan.as_variant("batch").forecast
    right = forecast.brisk_alpha()
    steps = min(max(forecast.steps_to(forecast.tolerance, right), 20), 100_000)
    base = plan.definite.changed(variant="batch", epochs=round_up(steps))
    rates = round_down(right / 50), right, float(f"{plan.problem.alpha_limit * 1.08:.2g}")
    return replace(_with_only(project, [Entry(base.changed(alpha=a)) for a in rates]), selected=1)


def _with_added(project: Project, settings: Settings, origin: Origin) -> Project:
    unused = set(range(MAX_RUNS)) - {entry.look for entry in project.runs}
    if len(project.runs) == MAX_RUNS:
        raise ValueError(f"a project holds at most {MAX_RUNS} runs; remove one first")
    entry = Entry(settings, look=min(unused), origin=origin)
    return replace(project, runs=(*project.runs, entry), selected=len(project.runs))


def _with_only(project: Project, entries: list[Entry]) -> Project:
    runs = tuple(replace(entry, look=look) for look, entry in enumerate(entries))
    return replace(project, runs=runs, selected=0)
