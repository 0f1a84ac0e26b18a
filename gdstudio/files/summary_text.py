"""A run in a few lines of plain text."""

from gdstudio.core.numbers import count, equation, show, show_exactly
from gdstudio.core.plan import Plan, make_plan
from gdstudio.core.remedies import Fix
from gdstudio.core.run import Run


def summary_text(run: Run) -> str:
    plan, problem, data = run.plan, run.plan.problem, run.plan.problem.data
    variant = plan.settings.variant
    if variant == "mini-batch":
        variant += f" of {plan.batches.size:,}"
    scaled = ", standardized" if run.scale == "standardize" else ""
    facts = {
        "Data": f"{count(run.rows, 'row')}, {data.source or 'generated'}{scaled}",
        "Descent": f"{variant}, {count(run.steps, 'step')} in {count(run.epochs, 'epoch')}",
        "Alpha": f"{show(run.alpha, 6)} (limit for batch: {show(run.alpha_limit, 6)})",
        "Fit": equation(run.theta.tolist(), data.x_names, data.y_name),
        "Exact": equation(problem.exact.tolist(), data.x_names, data.y_name),
        "Cost": f"{show(run.cost, 6)} ({problem.cost}; minimum {show(problem.lowest_cost, 6)})",
    }
    lines = [f"{label:<9}{text}" for label, text in facts.items()]
    lines += [f"{'Note':<9}{note}" for note in run.notes]
    lines += ["", run.diagnosis]
    if run.verdict and run.verdict.fixes:
        lines.append(f"Try {_flags(plan, run.verdict.fixes[0])}")
    # Names come from the user's file, and must not steer the terminal.
    return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines)


def _flags(plan: Plan, fix: Fix) -> str:
    """The options that apply a fix when added to the end of the same command."""
    settings, problem = plan.settings.changed(**fix.changes), plan.problem
    data = problem.data if problem.source is problem.data else None
    fixed = make_plan(settings, data, plan.origin, [problem])
    flags = []
    if settings.variant != plan.settings.variant:
        flags.append(f"--variant {settings.variant}")
    # Unless scaling is asked for, giving alpha switches it off.
    if fixed.problem.scale != (plan.settings.scale or "none"):
        flags.append(f"--scale {fixed.problem.scale}")
    if flags or fixed.epochs != plan.epochs:  # the flags above change the epochs picked
        flags.append(f"--epochs {fixed.epochs}")
    if fixed.alpha != plan.settings.alpha:
        flags.append(f"--alpha {show_exactly(fixed.alpha)}")
    return " ".join(flags)
