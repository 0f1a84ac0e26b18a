"""Names for runs, made from whatever sets each apart from the others."""

from collections.abc import Sequence

from gdstudio.core.kinds import Choice
from gdstudio.core.numbers import show
from gdstudio.core.plan import BEGINNING, Plan
from gdstudio.core.settings import SPECS
from gdstudio.files.project import Project


def run_names(project: Project, plans: Sequence[Plan]) -> list[str]:
    facts = [_facts(plan) for plan in plans]
    differing = [key for key in facts[0] if len({each[key] for each in facts} - {None}) > 1]
    if len(differing) > 1 and "epochs" in differing:
        differing.remove("epochs")  # the least telling difference
    names = [
        entry.name or ", ".join(filter(None, (own[key] for key in differing or ["variant"])))
        for entry, own in zip(project.runs, facts, strict=True)
    ]
    return [
        f"{name or 'Run'} ({index + 1})" if names.count(name) > 1 or not name else name
        for index, name in enumerate(names)
    ]


def _facts(plan: Plan) -> dict[str, str | None]:
    """A phrase for each setting; None where the setting plays no part in this run."""
    settings = plan.definite
    facts: dict[str, str | None] = {}
    for name, spec in SPECS.items():
        value = getattr(settings, name)
        if isinstance(spec.kind, Choice):
            facts[name] = spec.kind.labels[value]
        elif isinstance(value, tuple):
            facts[name] = f"start {', '.join(show(number, 3) for number in value[:2])}"
        else:
            facts[name] = f"{spec.label.lower()} {show(value) if type(value) is float else value}"
    facts["alpha"] = f"α = {show(plan.alpha)}"
    facts["batch_size"] = None
    if settings.variant == "mini-batch":
        facts["variant"] = f"Mini-batch of {plan.batches.size:,}"
    if settings.variant == "batch":
        facts["order"] = None
    facts["origin"] = ""
    if plan.origin != BEGINNING:
        facts |= {"origin": f"from step {plan.origin.steps:,}", "start": None, "epochs": None}
    return facts
