"""A run in a few lines of plain text."""

from gdstudio.core.numbers import count, equation, show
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
    for fix in run.verdict.fixes[:1] if run.verdict else ():
        new = {k: v for k, v in fix.changes.items() if v and v != getattr(plan.definite, k)}
        if "alpha" in new and run.scale == "standardize":
            new["scale"] = run.scale  # a given alpha would otherwise switch scaling off
        flags = " ".join(f"--{name} {value}" for name, value in new.items())
        dropped = fix.changes.get("alpha", 1) is None and plan.settings.alpha
        lines.append(f"Try {flags}{' without --alpha' if dropped else ''}")
    # Names come from the user's file, and must not steer the terminal.
    return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines)
