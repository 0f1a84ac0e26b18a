"""One update written out as on a blackboard, with the real numbers in it."""

from dataclasses import dataclass
from typing import NamedTuple

from gdstudio.core.numbers import show
from gdstudio.core.step import Step
from gdstudio.files.project import Notation

SHOWN_ROWS = 5
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class Fraction(NamedTuple):
    top: str
    bottom: str


Line = list[str | Fraction]


@dataclass(frozen=True)
class Arithmetic:
    table: list[list[str]]  # headings, some of the batch's rows, then the sums over all of them
    lines: list[Line]

    def as_text(self) -> str:
        lines = (
            "".join(p if isinstance(p, str) else f"({p.top}/{p.bottom})" for p in line)
            for line in self.lines
        )
        return "\n".join([*("\t".join(row) for row in self.table), *lines])


def symbol(index: int, notation: Notation, parameters: int) -> str:
    """A parameter's name: θ₀ and θ₁, b and w, or b and m."""
    if notation == "theta":
        return f"θ{index}".translate(_SUBSCRIPTS)
    return "b" if index == 0 else _numbered(notation[0], index, parameters)


def feature(index: int, parameters: int) -> str:
    """The symbol of the feature that parameter `index` multiplies: x, or x₁, x₂ and so on."""
    return _numbered("x", index, parameters)


def number(value: float, digits: int = 6, *, pad: bool = False) -> str:
    return show(value, digits, pad=pad).replace("-", "−")


def write_out(step: Step, notation: Notation, pair: tuple[int, int]) -> Arithmetic:
    """The update of the two parameters in `pair`; any others go the same way."""
    run, parameters, shown = step.run, len(step.before), sorted(pair)
    letter = "z" if run.scale == "standardize" else "x"
    features = {index: _numbered(letter, index, parameters) for index in shown if index}
    names = [symbol(index, notation, parameters) for index in range(parameters)]
    sums = step.gradient / (2 * step.batch.weight)

    factors: dict[str, Line] = {
        "half-mse": [Fraction("1", f"{step.size:,}")],
        "mse": [Fraction("2", f"{step.size:,}")],
        "sse": ["2"],
    }
    factor = factors[run.plan.problem.cost]
    lines: list[Line] = [[_model(step, names, letter)]]
    for index in shown:
        total = f"Σ e·{features[index]}" if index else "Σ e"
        result = f" × {_operand(sums[index])} = {number(step.gradient[index])}"
        lines.append(
            [Fraction("∂J", f"∂{names[index]}"), " = ", *factor, f" {total} = ", *factor, result]
        )
    for index in shown:
        change = f"{number(run.alpha)} × {_operand(step.gradient[index])}"
        result = f" = {number(step.before[index])} − {change} = {number(step.after[index])}"
        name = names[index]
        lines.append([f"{name} ← {name} − α ", Fraction("∂J", f"∂{name}"), result])

    table = _table(step, features)
    totals = [number(sums[0]), *(number(sums[index]) for index in features)]
    table.append(["Σ", *[""] * (len(features) + 2), *totals])
    return Arithmetic(table, lines)


def _model(step: Step, names: list[str], letter: str) -> str:
    if len(names) > 2:
        last = _numbered(letter, len(names) - 1, len(names))
        dots = " + …" if len(names) > 3 else ""
        return f"ŷ = {names[0]} + {names[1]}{letter}₁{dots} + {names[-1]}{last}"
    intercept, slope = step.before
    sign = "−" if slope < 0 else "+"
    numbers = f"{number(intercept)} {sign} {number(abs(slope))} {letter}"
    return f"ŷ = {names[0]} + {names[1]}{letter} = {numbers}"


def _table(step: Step, features: dict[int, str]) -> list[list[str]]:
    rows = step.first_rows(SHOWN_ROWS + 1 if step.size == SHOWN_ROWS + 1 else SHOWN_ROWS)
    batch = step.objective.batch(rows)
    errors = step.objective.errors(step.before, batch)
    predictions = step.objective.errors(step.before, batch._replace(y=0 * batch.y))
    x = batch.x[list(features)]
    columns = [*x, batch.y, predictions, errors, *(errors * x)]
    products = [f"e·{name}" for name in features.values()]
    table = [["row", *features.values(), "y", "ŷ", "e = ŷ − y", *products]]
    for place, row in enumerate(rows):
        table.append([f"{row + 1:,}", *(number(column[place]) for column in columns)])
    if step.size > len(rows):
        table.append([f"and {step.size - len(rows):,} more rows"])
    return table


def _numbered(letter: str, index: int, parameters: int) -> str:
    return letter if parameters == 2 else f"{letter}{index}".translate(_SUBSCRIPTS)


def _operand(value: float) -> str:
    return f"({number(value)})" if value < 0 else number(value)
